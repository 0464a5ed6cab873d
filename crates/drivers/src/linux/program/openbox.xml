<?xml version="1.0" encoding="UTF-8"?>
<!-- No key or button is the window manager's, so all input reaches the program. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme><animateIconify>no</animateIconify></theme>
  <desktops><number>1</number></desktops>
  <keyboard/>
  <mouse/>
  <applications><application class="*"><focus>yes</focus></application></applications>
</openbox_config>
