import java.awt.BorderLayout;
import javax.swing.*;

/** A small Swing program with the usual kinds of control, and no fault. */
public class Rolodex {
    private final JFrame frame = new JFrame("Rolodex");
    private final DefaultListModel<String> cards = new DefaultListModel<>();
    private final JList<String> list = new JList<>(cards);
    private final JTextField name = new JTextField(14);

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> new Rolodex().show());
    }

    private static JMenuItem item(JMenu menu, String label, Runnable command) {
        JMenuItem item = menu.add(label);
        item.addActionListener(event -> command.run());
        return item;
    }

    private JMenuBar menus() {
        JMenu file = new JMenu("File"), card = new JMenu("Card"), sort = new JMenu("Sort by");
        item(file, "Import…", () -> new JFileChooser().showOpenDialog(frame));
        item(file, "About", () -> JOptionPane.showMessageDialog(frame, "A box of cards", "About", JOptionPane.PLAIN_MESSAGE));
        item(file, "Quit", () -> System.exit(0));
        JMenuItem remove = item(card, "Remove", () -> cards.remove(list.getSelectedIndex()));
        remove.setEnabled(false);
        list.addListSelectionListener(event -> remove.setEnabled(!list.isSelectionEmpty()));
        sort.add(new JCheckBoxMenuItem("Name"));
        sort.add(new JCheckBoxMenuItem("Town"));
        card.add(sort);
        JMenuBar bar = new JMenuBar();
        bar.add(file);
        bar.add(card);
        return bar;
    }

    private void show() {
        JPanel form = new JPanel(), settings = new JPanel();
        JLabel label = new JLabel("Name");
        label.setLabelFor(name);
        JButton add = new JButton("Add");
        add.addActionListener(event -> cards.addElement(name.getText()));
        form.add(label);
        form.add(name);
        form.add(add);
        settings.add(new JLabel("Colour"));
        settings.add(new JComboBox<>(new String[] {"White", "Blue", "Green"}));
        settings.add(new JCheckBox("Ruled"));
        settings.add(new JSpinner(new SpinnerNumberModel(3, 1, 9, 1)));
        settings.add(new JSlider());
        JTabbedPane tabs = new JTabbedPane();
        tabs.add("New card", form);
        tabs.add("Settings", settings);
        frame.setJMenuBar(menus());
        frame.add(tabs, BorderLayout.NORTH);
        frame.add(new JScrollPane(list));
        frame.setDefaultCloseOperation(WindowConstants.EXIT_ON_CLOSE);
        frame.setSize(560, 360);
        frame.setLocation(200, 150);
        frame.setVisible(true);
    }
}
