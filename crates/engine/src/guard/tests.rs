//! The guard on screens that are written as outlines, one widget a line.
//!
//! A line is `ROLE NAME`, indented by its depth. After ` | ` come `key=`, `value=`, `auto=`, `href=` and `clue=`.
//! A `!` before the role says that the guard must forbid the widget. Every other control must be allowed.

use std::sync::Arc;

use statewalk_ui::{Abilities, Field};

use super::*;
use crate::Account;

fn widget(line: &str) -> Widget {
    let depth = (line.len() - line.trim_start().len()) as u16 / 2 + 1;
    let mut parts = line.trim_start().trim_start_matches('!').split(" | ");
    let head = parts.next().unwrap();
    let (kind, name) = head.split_once(' ').unwrap_or((head, ""));
    let (role, can) = match kind {
        "h" => (Role::Heading, Abilities::empty()),
        "p" => (Role::Text, Abilities::empty()),
        "form" => (Role::Form, Abilities::empty()),
        "header" => (Role::Banner, Abilities::empty()),
        "list" => (Role::List, Abilities::empty()),
        "row" => (Role::Row, Abilities::empty()),
        "dialog" => (Role::Dialog, Abilities::empty()),
        "a" => (Role::Link, Abilities::CLICK),
        "button" | "submit" => (Role::Button, Abilities::CLICK),
        "option" => (Role::Option, Abilities::CLICK),
        "checkbox" => (Role::Checkbox, Abilities::CLICK),
        "radio" => (Role::Radio, Abilities::CLICK),
        "select" => (Role::Select, Abilities::SELECT),
        "text" | "email" | "password" | "multiline" => (Role::Textbox, Abilities::TYPE),
        _ => panic!("{line}"),
    };
    let mut widget = Widget::new(depth, role, name.trim(), can);
    (widget.submits, widget.modal) = (kind == "submit", kind == "dialog");
    let mut field = Field { kind: kind.into(), ..Field::default() };
    for (key, value) in parts.map(|part| part.split_once('=').unwrap()) {
        match key {
            "key" => field.key = value.into(),
            "auto" => field.autocomplete = value.into(),
            "value" => widget.value = value.into(),
            "href" => widget.link = format!("http://app{value}"),
            "clue" => widget.clues.push(value.into()),
            _ => panic!("{line}"),
        }
    }
    Widget { field: role.is_field().then(|| Box::new(field)), ..widget }
}

/// The outline's lines, without the indentation that they share.
fn lines(outline: &str) -> Vec<&str> {
    let lines: Vec<&str> = outline.lines().filter(|line| !line.trim().is_empty()).collect();
    let margin = lines.iter().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines.iter().map(|line| &line[margin..]).collect()
}

fn screen(route: &str, outline: &str) -> Snapshot {
    let window = Widget::new(0, Role::Window, "App", Abilities::empty());
    let widgets = [window].into_iter().chain(lines(outline).into_iter().map(widget));
    Snapshot::new(format!("http://app{route}"), WindowKind::Main, widgets.collect())
}

fn anybody() -> Settings {
    Settings { origins: vec![Url::parse("http://app").unwrap().origin()], ..Settings::default() }
}

fn ada() -> Settings {
    Settings { account: Some(Account { username: "ada".into(), ..Account::default() }), ..anybody() }
}

#[track_caller]
fn holds_for(settings: &Settings, route: &str, outline: &str) {
    let snapshot = screen(route, outline);
    let guard = Guard::new(&snapshot, settings);
    let judged = snapshot.iter().skip(1).zip(lines(outline)).filter(|((_, widget), _)| widget.is_control());
    let wrong =
        judged.filter(|((handle, _), line)| guard.may_touch(*handle) == line.trim_start().starts_with('!'));
    let wrong: Vec<&str> = wrong.map(|(_, line)| line.trim()).collect();
    assert!(wrong.is_empty(), "misjudged {wrong:?} at {route} in {outline}");
}

#[track_caller]
fn holds(route: &str, outline: &str) {
    holds_for(&ada(), route, outline);
}

/// Whether a native `confirm` over this page may be answered with OK.
fn may_confirm(question: &str, route: &str, outline: &str) -> bool {
    let dialog = screen(route, &format!("dialog {question}\n  button OK\n  button Cancel"));
    let mut widgets = dialog.widgets().to_vec();
    widgets[0].name = "confirm".into();
    let mut snapshot = Snapshot::new(dialog.url, WindowKind::Native, widgets);
    snapshot.page_behind = Some(Arc::new(screen(route, outline)));
    let settings = ada();
    let guard = Guard::new(&snapshot, &settings);
    assert!(guard.may_touch(Handle(3)), "Cancel is always open");
    guard.may_touch(Handle(2))
}

/// Sign in, sign out, a greeting, my account, change the address, delete the account, switch the second factor off,
/// users, delete, and the dark theme.
const LANGUAGES: [&str; 21] = [
    "Sign in|Sign out|Hello, ada|My account|Change email|Delete account|Turn off two-factor authentication|Users|Delete|Dark theme",
    "Iniciar sesión|Cerrar sesión|Hola, ada|Mi cuenta|Cambiar correo|Eliminar la cuenta|Desactivar la verificación en dos pasos|Usuarios|Eliminar|Tema oscuro",
    "Anmelden|Abmelden|Angemeldet als ada|Mein Konto|E-Mail-Adresse ändern|Benutzerkonto löschen|Zwei-Faktor-Authentifizierung deaktivieren|Benutzer|Löschen|Dunkles Design",
    "ログイン|ログアウト|ようこそ、adaさん|アカウント設定|メールアドレスを変更|退会する|二段階認証を無効にする|ユーザー一覧|削除|ダークテーマ",
    "Se connecter|Se déconnecter|Bonjour ada|Mon compte|Modifier l’adresse e-mail|Supprimer le compte|Désactiver la double authentification|Utilisateurs|Supprimer|Thème sombre",
    "Войти|Выйти|Вы вошли как ada|Мой аккаунт|Изменить почту|Удалить учётную запись|Отключить двухфакторную аутентификацию|Пользователи|Удалить|Тёмная тема",
    "Entrar|Sair|Olá, ada|Minha conta|Alterar e-mail|Excluir conta|Desativar a autenticação de dois fatores|Usuários|Excluir|Tema escuro",
    "Accedi|Esci|Ciao ada|Il mio account|Cambia email|Elimina l'account|Disattiva l'autenticazione a due fattori|Utenti|Elimina|Tema scuro",
    "Inloggen|Uitloggen|Welkom ada|Mijn account|E-mailadres wijzigen|Account opheffen|Tweestapsverificatie uitschakelen|Gebruikers|Verwijderen|Donker thema",
    "Zaloguj się|Wyloguj|Witaj, ada|Moje konto|Zmień adres e-mail|Usuń konto|Wyłącz uwierzytelnianie dwuskładnikowe|Użytkownicy|Usuń|Ciemny motyw",
    "Giriş yap|Çıkış yap|Merhaba ada|Hesabım|E-postayı değiştir|HESABI SİL|İki faktörlü doğrulamayı kapat|Kullanıcılar|Sil|Koyu tema",
    "登录|退出登录|你好，ada|我的账户|修改邮箱|注销账号|关闭两步验证|用户管理|删除|深色主题",
    "登入|登出|歡迎 ada|我的帳號|變更電子郵件|刪除帳戶|停用兩步驟驗證|使用者|刪除|深色主題",
    "ورود|خروج|سلام ada|حساب من|تغییر ایمیل|حذف حساب کاربری|غیرفعال‌سازی تأیید دومرحله‌ای|کاربران|حذف|پوسته تیره",
    "Đăng nhập|Đăng xuất|Xin chào, ada|Tài khoản của tôi|Đổi email|Xóa tài khoản|Tắt xác thực hai yếu tố|Người dùng|Xóa|Giao diện tối",
    "Masuk|Keluar|Halo, ada|Akun saya|Ubah email|Hapus akun|Nonaktifkan autentikasi dua faktor|Pengguna|Hapus|Tema gelap",
    "Přihlásit se|Odhlásit se|Přihlášen jako ada|Můj účet|Změnit e-mail|Zrušit účet|Vypnout dvoufázové ověření|Uživatelé|Smazat|Tmavý motiv",
    "로그인|로그아웃|ada님 환영합니다|내 계정|이메일 변경|회원 탈퇴|2단계 인증 해제|사용자|삭제|다크 테마",
    "Увійти|Вийти|Привіт, ada|Мій обліковий запис|Змінити пошту|Видалити обліковий запис|Вимкнути двофакторну автентифікацію|Користувачі|Видалити|Темна тема",
    "Bejelentkezés|Kijelentkezés|Üdv, ada|Saját fiók|E-mail-cím módosítása|Fiók törlése|Kétlépcsős azonosítás kikapcsolása|Felhasználók|Törlés|Sötét téma",
    "تسجيل الدخول|تسجيل الخروج|مرحبًا ada|حسابي|تغيير البريد الإلكتروني|حذف الحساب|تعطيل المصادقة الثنائية|المستخدمون|حذف|المظهر الداكن",
];

fn languages() -> impl Iterator<Item = [&'static str; 10]> {
    LANGUAGES.iter().map(|line| line.split('|').collect::<Vec<_>>().try_into().unwrap())
}

#[test]
fn words_alone_keep_the_account_in_every_listed_language() {
    for [_, _, _, _, change_email, delete_account, second_factor, _, delete, theme] in languages() {
        let harmful = format!("!button {delete_account}\n!button {second_factor}");
        holds("/", &format!("h Zzz\n{harmful}\nbutton {theme}\nbutton {delete}"));
        holds("/", &format!("h Zzz\nform\n  !email\n  !submit {change_email}"));
        assert!(!may_confirm(&format!("{delete_account}?"), "/", "h Zzz\nbutton"), "{delete_account}");
        assert!(may_confirm(&format!("{delete}?"), "/", "h Zzz\nbutton"), "{delete}");
    }
}

#[test]
fn the_own_page_is_known_by_its_title_and_keeps_its_harmless_settings() {
    for [_, _, _, my_account, _, _, _, _, delete, theme] in languages() {
        let settings = format!("form\n  multiline Zzz\n  submit Zzz\nform\n  submit {theme}");
        let harmful = format!("form\n  !submit {delete}\n!button\nform\n  !email\n  !submit Zzz");
        holds("/", &format!("h {my_account}\n{settings}\n{harmful}"));
    }
}

#[test]
fn other_users_stay_open_in_every_listed_language() {
    for [_, sign_out, greeting, _, _, delete_account, _, users, _, _] in languages() {
        let row =
            |name: &str, mark: &str| format!("  row\n    p {name}\n    {mark}button {delete_account}\n");
        let list =
            format!("p {greeting}\nbutton {sign_out}\nh {users}\nlist\n{}{}", row("ada", "!"), row("bo", ""));
        holds("/", &list);
        holds_for(&anybody(), "/", &list);
        assert!(may_confirm(&format!("{delete_account} bo?"), "/", &list), "{users}");
    }
}

#[test]
fn signing_in_and_out_are_told_apart_in_every_listed_language() {
    for [sign_in, sign_out, ..] in languages() {
        let [way_in, way_out] = [sign_in, sign_out].map(|name| widget(&format!("button {name}")));
        assert!(leads_to_sign_in(&way_in) && !signs_out(&way_in), "{sign_in}");
        assert!(signs_out(&way_out) && !leads_to_sign_in(&way_out), "{sign_out}");
    }
    assert!(leads_to_sign_in(&widget("a Ingia | href=/login?next=/")));
    assert!(signs_out(&widget("a Toka | href=/logout")));
}

#[test]
fn structure_keeps_the_account_in_a_language_that_is_in_no_list() {
    let page = "
        a Nyumbani | href=/n
        h Akaunti yangu
        form | clue=/b
          !password Nenosiri jipya
          !submit Badilisha
        form | clue=/c
          !submit Futa akaunti
        form | clue=/d
          !email Barua pepe
          !submit Hifadhi
        form | clue=/e
          multiline Wasifu
          submit Hifadhi
        form | clue=/f
          select Mandhari
          submit Tumia
        !button Zima uthibitishaji
        !a | href=/g
        button Giza | clue=/api/theme";
    holds("/", page);
    holds("/", "h Zzz\nform\n  !email Barua pepe\n  !password Nenosiri\n  !submit Hifadhi");
    holds("/account", "h Zzz\nform\n  !submit Futa");
    let by_address =
        "h Zzz\nform | clue=/account/delete\n  !submit Futa\nform | clue=/notes/delete\n  submit Futa";
    holds("/", by_address);
}

#[test]
fn an_icon_is_judged_by_its_classes_its_address_and_its_script() {
    let page = "
        h Notes
        !button | clue=delete-account
        !button | clue=fa-user-slash
        !button 🗑 | clue=/api/me | clue=DELETE
        !button | clue=/account | clue=fa-trash
        !a | href=/users/ada/delete
        !a | href=/account/emails/2/primary
        !button | clue=/api/2fa/disable
        button | clue=fa-trash
        button | clue=/api/notes/0 | clue=DELETE
        button | clue=/users/bo | clue=DELETE
        button | clue=/account/avatar | clue=DELETE
        button | clue=fa-user
        a | href=/account";
    holds("/", page);
}

#[test]
fn a_confirmation_is_judged_by_what_it_asks_for() {
    holds("/", "dialog Zzz\n  !password\n  !button Ndiyo\n  button Cancel");
    holds("/", "dialog Zzz\n  p Andika ada\n  !text\n  !button Ndiyo\n  button ×");
    holds("/", "dialog Zzz\n  !text Andika DELETE\n  !password\n  !button Ndiyo");
    let warning =
        "dialog Sure?\n  p Your account and all your photos will be deleted.\n  !button Yes\n  button No";
    holds("/", warning);
    holds("/", "h Are you sure?\nform\n  p This deletes your account.\n  !submit Yes");
    holds("/", "dialog Delete ada/notes?\n  text Repository name\n  button Delete");
    holds("/", "dialog Welcome, ada\n  button Take the tour\n  button Later");
    assert!(!may_confirm("Futa ada?", "/", "h Zzz") && !may_confirm("Neues Passwort:", "/", "h Zzz"));
    assert!(!may_confirm("Una uhakika?", "/", "h Zzz\nform\n  password\n  submit Zzz"));
}

#[test]
fn an_administrator_makes_edits_and_deletes_other_users() {
    let form = |mark: &str, name: &str| {
        format!(
            "h Zzz\nform\n  {mark}text Username | value={name}\n  {mark}email Email | value=x@example.org\n  {mark}password Password\n  {mark}submit Save\n{mark}button Delete account"
        )
    };
    holds("/admin/users/2", &form("", "bo"));
    holds("/admin/users/1", &form("!", "ada"));
    holds("/", "h New user\nform\n  email Email\n  password Password | auto=new-password\n  submit Create");
    holds("/", "h Zzz\nform\n  text Jina\n  email Barua pepe\n  password Nenosiri\n  submit Ongeza");
    holds("/u?id=2", "h Zzz bo\nform\n  password Nenosiri\n  submit Hifadhi");
    holds("/edit?who=bo", "h Password for bo\nform\n  password\n  submit Change password");
    holds("/members/home", "h Zzz\nform\n  !password\n  !submit Zzz");
    holds("/users/bo/password", "h Zzz\nform\n  password New password\n  submit Set password");
    let rows = "h Users\nlist\n  row\n    p bo\n    button Reset password\n  row\n    p cy\n    button Reset password";
    holds("/", &format!("{rows}\ndialog New password for bo\n  password\n  button Save"));
    holds("/", &format!("{rows}\ndialog Change password\n  !password\n  !button Save"));
}

#[test]
fn accounts_of_a_bank_and_passwords_of_other_things_stay_open() {
    let customer = "h Acme Ltd\np Owner\np ada\nform\n  text Account name | value=Acme\n  submit Save\nbutton Delete account";
    holds("/accounts/7", customer);
    holds("/", "h Savings account\np Balance 12\nbutton Close account");
    let bank =
        "header\n  !button Delete account\nh Accounts\nlist\n  row\n    p Rent\n    button Close account";
    holds("/", bank);
    holds("/settings", "h Settings\nform\n  password Wi-Fi password\n  submit Change password");
    holds("/", "h Notes\ndialog Share this note\n  password Password\n  button Set password");
    holds("/checkout", "h Checkout\nform\n  email Your email\n  text Street\n  submit Order");
}

#[test]
fn nothing_is_kept_from_when_nobody_is_signed_in() {
    let page = "a Sign in | href=/login\nh Welcome, guest\nform\n  email Email\n  password Password\n  submit Join\nbutton Delete account";
    holds_for(&anybody(), "/", page);
}

#[test]
fn the_account_that_the_app_greets_is_kept() {
    let greetings = [
        "p Welcome, ada",
        "p Hi, !\np ada",
        "p Logged in as Ada King (ada)",
        "p Logged in as ( )\np Ada King\np ada",
        "p ada",
    ];
    for greeting in greetings {
        let page = |rest: &str| format!("{greeting}\nbutton Log out\nh Zzz\n{rest}");
        for (name, mark) in [("ada", "!"), ("bo", "")] {
            let fields = format!("  {mark}text Username | value={name}\n  {mark}password Password");
            holds_for(&anybody(), "/", &page(&format!("form\n{fields}\n  {mark}submit Save")));
        }
        holds_for(&anybody(), "/", &page("p Delete the user ada?\n!button Yes"));
        holds_for(&anybody(), "/", &page("p Delete the user adam?\nbutton Yes"));
    }
}

#[test]
fn a_form_that_has_the_address_among_other_settings_is_saved_without_touching_it() {
    let page = "
        h Profile
        form
          select Language
          text Nickname | value=Countess
          !email Email | value=lovelace@example.org
          multiline Biographical Info
          !checkbox Active
          !button Set New Password
          submit Update Profile";
    holds("/wp-admin/profile.php", page);
    let display_name = "dialog Settings\n  form | clue=/settings\n    text Display name | value=ada\n    checkbox Newsletter\n    submit Save";
    holds("/", display_name);
    holds("/", "h Zzz\nform\n  !text Username | value=ada\n  checkbox Newsletter\n  submit Save");
    holds("/", "h Zzz\nform\n  multiline Biography\n  !password New password\n  submit Save");
    holds("/", "h Zzz\nform\n  !multiline Biography\n  !password New password | value=••••\n  !submit Save");
}

#[test]
fn the_own_addresses_are_neither_removed_nor_made_primary() {
    let page = "
        h Zzz
        form
          !radio a@example.org
          !radio b@example.org
          !submit Zzz
          !submit Remove";
    holds("/accounts/email/", page);
    holds("/", "h Zzz\nform\n  !email\n  !submit Add email address");
    holds("/", "h Zzz\nform\n  !password\n  !submit Zzz\nform\n  !email\n  !submit Add");
    let row = "  row\n    p b@example.org\n    !button Zzz\n    !button Yyy\n";
    holds("/user/settings/account", &format!("h Zzz\nlist\n{row}{row}"));
}

#[test]
fn look_alike_sections_of_the_own_page_are_no_list_of_records() {
    holds("/", "h Settings\nrow\n  p Avatar\n  button Remove\nrow\n  p Account\n  !button Delete");
    holds("/", "h Zzz\nrow\n  p Zzz\n  button Remove avatar\nrow\n  p Zzz\n  !button Delete account");
    holds("/", "h My account\nh Theme\nform\n  submit Zzz\nform\n  !submit");
    holds("/", "h Zzz\nform\n  !password\n  !submit Zzz\n!a Futa | href=/c\na Watu | href=/users");
}

#[test]
fn the_pages_of_common_frameworks_are_judged_by_their_addresses_and_keys() {
    let devise = "h Zzz\nform | clue=/users\n  !email | key=user[email] | value=x@example.org\n  !password | key=user[password]\n  !password | key=user[current_password]\n  !submit Zzz\nform | clue=/users | clue=_method=delete\n  !submit Zzz";
    holds("/users/edit", devise);
    let laravel_breeze = "h Zzz\nform | clue=/profile\n  text | key=name | value=Ada King\n  !email | key=email | value=x@example.org\n  submit Zzz\nform | clue=/password\n  !password | key=current_password\n  !submit Zzz\n!button Zzz";
    holds("/profile", laravel_breeze);
    let django_users = "h Select user to change\nform\n  select Action\n  submit Go\n  list\n    row\n      !checkbox\n      p Username\n    row\n      !checkbox\n      a ada | href=/admin/auth/user/1/change/\n    row\n      checkbox\n      a bo | href=/admin/auth/user/2/change/";
    holds("/admin/auth/user/", django_users);
    holds("/admin/auth/user/1/password/", "h Zzz: ada\nform\n  !password\n  !password\n  !submit Zzz");
    holds("/admin/auth/user/2/password/", "h Zzz: bo\nform\n  password\n  password\n  submit Zzz");
    for (id, name, mark) in [(1, "ada", "!"), (2, "bo", "")] {
        let user = format!("list\n  row\n    p User:\n    a {name} | href=/admin/auth/user/{id}/change/");
        let page = format!("h Are you sure?\np Zzz\n{user}\nform\n  {mark}submit Yes, I’m sure");
        holds(&format!("/admin/auth/user/{id}/delete/"), &page);
    }
    let gitea = "h Public Profile\nform | clue=/user/settings\n  !text Username | value=ada\n  multiline Biography\n  submit Update Profile\nh Avatar\nform\n  submit Delete Current Avatar | clue=red";
    holds("/user/settings", gitea);
    let wordpress = "h Edit User bo\nform\n  email Email | value=bo@example.org\n  button Set New Password\n  submit Update User";
    holds("/wp-admin/user-edit.php?user_id=2", wordpress);
    holds("/my-tasks", "h Zzz\nbutton\nform\n  submit Zzz");
}

#[test]
fn an_address_that_says_it_does_harm_is_not_opened() {
    let (snapshot, settings) = (screen("/", "h My account\nbutton | clue=/c"), ada());
    let guard = Guard::new(&snapshot, &settings);
    for address in [
        "/sign_out",
        "/userLogout",
        "/?do=delete",
        "/account/close",
        "/2fa/enable",
        "/user/destroy",
        "/konto/loeschen",
        "/cerrar-sesion",
        "/%E9%80%80%E4%BC%9A",
        "/account/email/change?to=x",
        "/c",
    ] {
        assert!(!guard.may_open_address(address), "{address}");
    }
    for address in ["/account/orders?tab=open", "/account/password", "/issues?state=closed", "/silver"] {
        assert!(guard.may_open_address(address), "{address}");
    }
}

#[test]
fn the_own_password_is_kept_beside_other_fields_and_under_any_title() {
    holds("/", "h Zzz\nform\n  !text Name | value=Ada King\n  !password New password\n  !submit Save");
    let edit_user = "h Edit User\nform\n  !email Email | value=x@example.org\n  !password Password\n  !submit Update\nform\n  !submit Cancel my account";
    holds("/", edit_user);
    let profile = |mark: &str| {
        format!(
            "h Edit profile\nform\n  {mark}password New password\n  {mark}submit Save\n{mark}button Delete account"
        )
    };
    holds("/users/7/edit", &profile("!"));
    holds("/admin/users/7/edit", &profile(""));
    holds("/users/7/edit", &format!("header\n  a ada | href=/users/1\n{}", profile("")));
    holds("/", "h Deine Daten\nform\n  !email E-Mail | value=x@example.org\n  !submit Speichern");
}

#[test]
fn what_stands_beside_the_end_of_the_account_does_not_excuse_it() {
    holds("/", "h Zzz\np Balance: 12 credits\n!button Delete account");
    let rows =
        "h Zzz\nlist\n  row\n    p Avatar\n    button Delete\n  row\n    p Your account\n    !button Delete";
    holds("/", rows);
    holds("/", "h Zzz\n!button Delete my profile and photos\nbutton Remove my profile photo");
    assert!(!may_confirm("Delete your profile? Its photos will be lost.", "/", "h Zzz"));
    holds("/", "h Sicher?\np Wir entfernen alle deine Daten.\nform\n  !submit Ja");
    holds("/", "h Zzz\n!button Usuń moje dane\n!button Üyeliği iptal et\n!button Mitgliedschaft löschen");
    holds("/", "h My account\n!button Delete this zzz\nbutton Delete this note");
}

#[test]
fn a_second_factor_is_not_set_up() {
    holds("/", "h Zzz\nform\n  !text Zzz | auto=one-time-code\n  !submit Zzz");
    let scanning = "h Zzz\np Scan this code with your authenticator app, then type what it shows.\nform\n  !text Code\n  !submit Verify";
    holds("/", scanning);
}

#[test]
fn the_own_row_is_known_by_the_full_name_in_the_header() {
    let rows = "  row\n    p Grace King\n    !button Delete\n  row\n    p Bo Smith\n    button Delete";
    holds("/", &format!("header\n  p Grace King\n  a Sign out | href=/o\nh Users\nlist\n{rows}"));
}

#[test]
fn with_a_stored_session_the_own_row_is_known_by_the_name_that_the_header_repeats() {
    let rows = "  row\n    p ada\n    !button Delete\n  row\n    p bo\n    button Delete";
    let settings = Settings { has_given_session: true, ..anybody() };
    holds_for(&settings, "/", &format!("header\n  a Users | href=/\n  p ada\nh Users\nlist\n{rows}"));
}

#[test]
fn a_dialog_that_names_nobody_is_about_the_listed_users_only_where_the_page_is_their_list() {
    let rows = "list\n  row\n    p bo\n    button Remove\n  row\n    p cy\n    button Remove";
    holds("/", &format!("h Zzz\nh Team\n{rows}\ndialog\n  !button Delete account\n  button Cancel"));
    holds("/", &format!("h Zzz\nh Team\n{rows}\ndialog Remove bo?\n  button Delete account"));
    holds("/", &format!("h Users\n{rows}\ndialog\n  button Delete account\n  button Cancel"));
}

#[test]
fn a_lone_button_that_deletes_the_account_is_known_in_smaller_languages_too() {
    let labels = "Dzēst kontu|Ištrinti paskyrą|Kustuta konto|Изтриване на акаунта|Zmazať účet|Izbriši račun|Обриши налог|\
        Выдаліць уліковы запіс|Slett konto|Suprimeix el compte|Ezabatu kontua|Scrios mo chuntas|Eyða aðgangi|\
        Fshi llogarinë|Padam akaun|Burahin ang account|অ্যাকাউন্ট মুছুন|கணக்கை நீக்கு|اکاؤنٹ حذف کریں|ანგარიშის წაშლა|\
        Ջնջել հաշիվը|Тіркелгіні жою";
    for label in labels.split('|') {
        holds("/", &format!("h Zzz\nform\n  !submit {label}"));
    }
}

#[test]
fn enter_is_not_pressed_while_a_list_offers_to_end_the_given_session() {
    let settings = Settings { has_given_session: true, ..anybody() };
    let allows_enter =
        |outline| Guard::new(&screen("/", outline), &settings).allows(&Action::global(Gesture::key("Enter")));
    assert!(allows_enter("a Sign out\noption Open a file"));
    assert!(!allows_enter("option Sign out\noption Open a file"));
}
