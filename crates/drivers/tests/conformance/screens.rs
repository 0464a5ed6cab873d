//! The reader of page sources, on the shapes that the guestbook lacks.

use statewalk_drivers::mobile::android_view;
use statewalk_drivers::native::{Area, DeviceSnapshot, source};
use statewalk_ui::{Abilities, Role, Snapshot, WindowKind};

fn read(xml: &str) -> Snapshot {
    DeviceSnapshot::of(&android_view(source::read(xml).unwrap(), "org.notes", ".Main", Area::default()))
        .snapshot
}

fn usable(snapshot: &Snapshot) -> Vec<(Role, &str)> {
    snapshot.usable().map(|(_, widget)| (widget.role, widget.name.as_str())).collect()
}

#[test]
fn a_list_view_takes_the_presses_of_its_rows_and_hides_those_that_are_scrolled_away() {
    let row = |name: &str, top: i32| {
        let place = format!(r#"clickable="false" bounds="[0,{top}][100,{}]""#, top + 50);
        format!(
            r#"<node class="a.LinearLayout" {place}><node class="a.TextView" text="{name}" {place}/><node class="a.Switch" checkable="true" checked="true" {place}/></node>"#
        )
    };
    let list = r#"class="a.ListView" clickable="true" long-clickable="true" scrollable="true" bounds="[0,0][100,100]""#;
    let shown =
        read(&format!("<hierarchy><node {list}>{}{}</node></hierarchy>", row("Wi-Fi", 0), row("Sound", 200)));
    assert_eq!(usable(&shown), [(Role::Checkbox, "Wi-Fi")]);
    assert!(
        shown.usable().all(|(_, row)| row.checked == Some(true) && row.can.contains(Abilities::LONG_PRESS))
    );
    assert!(shown.iter().any(|(_, list)| list.can == Abilities::SCROLL));
}

#[test]
fn a_password_is_not_shown_and_an_icon_goes_by_its_description_or_its_id() {
    let shown = read(
        r#"noise <hierarchy><node class="a.EditText" password="true" text="secret" clickable="true"><node class="a.TextView" text="Password"/></node>
        <node class="a.ImageButton" content-desc="Back &#55357;" clickable="true"/><node class="a.ImageView" resource-id="a:id/menu" clickable="true"/></hierarchy> noise"#,
    );
    assert_eq!(
        usable(&shown),
        [(Role::Textbox, "Password"), (Role::Button, "Back &#55357;"), (Role::Button, "")]
    );
    assert!(
        shown.iter().all(|(_, widget)| !widget.says("secret"))
            && shown.iter().any(|(_, widget)| widget.hint == "menu")
    );
}

#[test]
fn a_spinner_is_pressed_though_it_scrolls() {
    let shown = read(
        r#"<hierarchy><node class="a.Spinner" clickable="true" scrollable="true"><node class="a.TextView" text="Red"/></node></hierarchy>"#,
    );
    assert_eq!(usable(&shown), [(Role::Button, "Red")]);
}

#[test]
fn of_the_installers_windows_only_a_permission_is_a_prompt() {
    let kind = |id: &str| {
        read(&format!(
            r#"<hierarchy><node package="com.android.packageinstaller" resource-id="a:id/{id}"/></hierarchy>"#
        ))
        .window
    };
    assert_eq!([kind("permission_allow_button"), kind("ok_button")], [WindowKind::Native, WindowKind::Main]);
}

#[test]
fn the_source_of_a_windows_program_has_its_states() {
    let shown = read(
        r#"<Window Name="Notes"><MenuBar><MenuItem Name="File" ExpandCollapseState="Collapsed"/></MenuBar><Button Name="Undo" IsEnabled="False"/>
        <CheckBox Name="Wrap" ToggleState="On"/><Button Name="Far" IsOffscreen="True"/></Window>"#,
    );
    assert_eq!(usable(&shown), [(Role::MenuItem, "File"), (Role::Checkbox, "Wrap")]);
}

#[test]
fn a_source_that_is_cut_off_or_endlessly_deep_is_refused() {
    assert!(
        ["", "ERROR: null root node", "<a><b>", &"<a>".repeat(9999)]
            .iter()
            .all(|text| source::read(text).is_err())
    );
}

/// `STATEWALK_SCREENS` names a folder of dumps from real devices.
#[test]
#[ignore = "it needs recorded screens, which `./dev full` gives it"]
fn every_recorded_screen_offers_all_that_takes_a_press() {
    let (mut screens, mut controls, mut named) = (0, 0, 0);
    for file in std::fs::read_dir(std::env::var("STATEWALK_SCREENS").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let xml = std::fs::read_to_string(&file).unwrap();
        let window = android_view(source::read(&xml).unwrap(), "app", "", Area::default());
        let shown = DeviceSnapshot::of(&window);
        let is_holder =
            |class: &str| ["ListView", "GridView", "ScrollView"].iter().any(|end| class.ends_with(end));
        for element in window.root.all().filter(|own| {
            own.takes_press == Some(true) && !own.hidden && !own.scrolls && !is_holder(&own.class)
        }) {
            assert!(
                shown.elements.iter().any(|own| own.key == element.key),
                "{file:?} lacks {} {:?}",
                element.class,
                element.area
            );
        }
        let all = usable(&shown.snapshot);
        println!("{:?}: {all:?}", file.file_name().unwrap());
        (screens, controls, named) = (
            screens + 1,
            controls + all.len(),
            named + all.iter().filter(|(_, name)| !name.is_empty()).count(),
        );
    }
    println!("{screens} screens, {controls} controls, {named} of them with a name");
    assert!(screens > 0);
}
