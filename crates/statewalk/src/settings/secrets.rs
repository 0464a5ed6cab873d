//! Finds the passwords and tokens in a command or an address, so that they are neither stored nor shown.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use statewalk_engine::HIDDEN;

/// The end of a name that always holds a secret.
const SECRET_NAME: &str = r"(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private)[-_]?key(?:_base)?|(?:\b|_)(?:pass|pw|jwt)|(?:db|sql|pg|root|admin|user)pass|(?:[_;\s]|db|sql)pwd)";
/// The end of a name that holds a secret, unless its value is short or names a file.
const KEY_NAME: &str = r"(?:\b|_)(?:key|auth)";
/// The end of a name that holds a secret only if its value looks random.
const LIKELY_NAME: &str = r"(?:\b|_)(?:sig|signature|session|sessionid|sid|code|ticket)";
/// A word of a shell or of an address, in quotes or not.
const VALUE: &str = r#"(?:\\?"([^"\\]*)|'([^']*)|([^\s"'&;|#]+))"#;
/// A word of a shell. It may contain `&` and `#`, which would end a word of an address.
const WORD: &str = r#"(?:"([^"]*)|'([^']*)|([^\s"';|-][^\s"';|]*))"#;

/// In each, the last group that matches is a secret.
static NAMED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        r"://[^\s/:@]*:([^\s]*)@",
        r"https?://([^\s/:@]{8,})@",
        // How Go's MySQL driver and Oracle's tools name a database.
        r"\w:([^\s:@]+)@(?:tcp|unix)\(",
        r"\b(?:sqlplus|sqlldr|impdp|expdp)\s[^;|&]*?\w/([^\s/@]+)@",
        &format!(r#"{SECRET_NAME}\\?["']?(?:=|:\s*){VALUE}"#),
        &format!(r"(?:^|\s)[\w.-]*{SECRET_NAME}={WORD}"),
        &format!(r"(?:^|\s)-[\w.-]*{SECRET_NAME}\s+{WORD}"),
        r#"\b(?:authorization:\s*(?:\w+\s+)?|bearer\s+)([^\s"']+)"#,
        r#"\bcookie:\s*([^"']+)"#,
        r#"\s(?:-u|--user)[\s=]*["']?[^\s:"']*:([^\s"']*[^\s"'\d][^\s"']*)"#,
        r"\b(?:password|identified by)\s+'([^']+)",
        // The programs that take a password after one letter.
        &format!(r"\b(?:mysql|mariadb)[^;|&]*?\s(?-i:-p){WORD}"),
        &format!(r"\b(?:redis|valkey)-cli[^;|&]*?\s-a\s+{WORD}"),
        &format!(r"\b(?:sshpass|mongo\w*|sqlcmd|cqlsh|login)\s(?:[^;|&]*?\s)??-p\s*{WORD}"),
        r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        r"/(?:token|magic|magic-link|invite|login|auth|share)/([\w-]{16,})",
    ])
});

/// In these, the group is a secret only if it passes the test for its kind of name.
static KEYS: LazyLock<Vec<Regex>> = LazyLock::new(|| values_of(KEY_NAME));
static LIKELY: LazyLock<Vec<Regex>> = LazyLock::new(|| values_of(LIKELY_NAME));

fn values_of(name: &str) -> Vec<Regex> {
    compiled(&[&format!(r#"{name}["']?(?:=|:\s*){VALUE}"#), &format!(r"\s-[\w.-]*{name}\s+{WORD}")])
}

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    let compile = |pattern| Regex::new(&format!("(?i){pattern}")).expect("the pattern is fixed");
    patterns.iter().map(compile).collect()
}

fn groups<'t>(patterns: &'t [Regex], text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let found = patterns.iter().flat_map(|pattern| pattern.captures_iter(text));
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().last()?.range()))
}

/// Whether letters and digits alternate in it, as they do in no name. A short hexadecimal word is taken for an id.
fn is_token(word: &str) -> bool {
    let is_random = |run: &str| {
        let turns =
            run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        let is_id = run.len() < 24 && run.chars().all(|c| c.is_ascii_hexdigit());
        run.len() >= 8 && turns.count() >= 3 && !is_id
    };
    !word.contains(['/', '\\', '.']) && word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// Whether it has all that password rules ask for: both cases, a digit and a symbol.
fn is_strong_password(word: &str) -> bool {
    let kinds: [fn(char) -> bool; 4] =
        [char::is_uppercase, char::is_lowercase, char::is_numeric, |c| "!@^*".contains(c)];
    word.len() >= 8 && !word.contains(['/', '\\', '.']) && kinds.iter().all(|kind| word.contains(*kind))
}

/// The values of the variables that are named as secrets. A shell may have put one into a command.
fn in_environment() -> impl Iterator<Item = String> {
    static NAME: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[&format!("{SECRET_NAME}$")]));
    let variables = std::env::vars_os().filter(|(name, _)| NAME[0].is_match(&name.to_string_lossy()));
    variables.filter_map(|(_, value)| value.into_string().ok()).filter(|value| is_distinctive(value))
}

/// Whether it is unlikely to be a word of the app's or of a command.
fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 12 || (secret.len() >= 6 && !secret.chars().all(char::is_alphabetic))
}

/// Where the secrets are in the text. The ranges are in order, and do not overlap.
fn secret_ranges(text: &str) -> Vec<Range<usize>> {
    let place = |part: &str| {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        start..start + part.len()
    };
    let looks_random =
        |value: &str| value.len() >= 8 && value.contains(char::is_numeric) && !value.contains('/');
    let is_file = |value: &str| value.starts_with(['/', '~']) || value.contains('.');
    let is_key = |value: &str| looks_random(value) || (value.len() >= 8 && !is_file(value));
    let mut places: Vec<_> = groups(&NAMED, text).collect();
    places.extend(groups(&KEYS, text).filter(|range| is_key(&text[range.clone()])));
    places.extend(groups(&LIKELY, text).filter(|range| looks_random(&text[range.clone()])));
    let words = text.split([' ', '"', '\'', '=', '&', '?', '#', ';']);
    places.extend(words.filter(|word| is_token(word) || is_strong_password(word)).map(place));
    for secret in in_environment() {
        places.extend(text.matches(&secret).map(place));
    }
    places.retain(|range| {
        let value = &text[range.clone()];
        let is_variable = value.starts_with(['$', '`']) || (value.starts_with('%') && value.ends_with('%'));
        !is_variable && !["", "true", "false", "none", "0", "1", HIDDEN].contains(&value)
    });
    places.sort_by_key(|range| range.start);
    let join_overlapping = |one: Range<usize>, next: Range<usize>| {
        if next.start <= one.end { Ok(one.start..one.end.max(next.end)) } else { Err((one, next)) }
    };
    places.into_iter().coalesce(join_overlapping).collect()
}

/// The command or the address, with dots for its secrets.
pub fn hidden(text: &str) -> String {
    let mut hidden = text.to_owned();
    for place in secret_ranges(text).into_iter().rev() {
        hidden.replace_range(place, HIDDEN);
    }
    hidden
}

/// Whether a secret has been taken out of it.
pub fn is_incomplete(text: &str) -> bool {
    text.contains(HIDDEN)
}

pub fn secrets_in(text: &str) -> impl Iterator<Item = &str> {
    secret_ranges(text).into_iter().map(|place| &text[place])
}

/// What to hide wherever the app shows it. A secret that could be a plain word is hidden only with what leads up to it.
pub fn texts_to_hide(text: &str) -> Vec<String> {
    let to_hide = |place: Range<usize>| {
        let secret = &text[place.clone()];
        if is_distinctive(secret) {
            let decoded = percent_encoding::percent_decode_str(secret).decode_utf8_lossy().into_owned();
            return vec![secret.to_owned(), decoded];
        }
        let start = text[..place.start].trim_end().rfind([' ', '?', '&', '#', '/']).map_or(0, |at| at + 1);
        vec![text[start..place.end].to_owned()]
    };
    secret_ranges(text).into_iter().flat_map(to_hide).collect()
}

/// A message, with dots for the secrets of the addresses in it.
pub fn hidden_in_addresses(message: &str) -> String {
    let word = |word: &str| if word.contains("://") { hidden(word) } else { word.to_owned() };
    message.split(' ').map(word).join(" ")
}

#[cfg(test)]
mod tests {
    use super::hidden;

    #[test]
    fn a_secret_is_found_however_a_command_or_an_address_gives_it() {
        for text in [
            "psql postgres://app:§@localhost/app -f seed.sql",
            "PGPASSWORD=§ psql -U app",
            "DB_PASS='§' npm start",
            "./seed --password § --quiet",
            "./seed --api-key=§",
            "mysql -u root -p§ shop < dump.sql",
            "redis-cli -p 6380 -a § flushall",
            "curl -u admin:§ -X POST localhost:3000/reset",
            "curl -H 'Authorization: Bearer §' localhost:3000/reset",
            "curl -H \"X-Api-Key: §\" localhost:3000/reset",
            "curl -d '{\"password\": \"§\"}' localhost:3000/reset",
            "http://127.0.0.1:8888/lab?token=§&tab=2",
            "http://127.0.0.1:3000/#access_token=§",
            "./seed 'Server=db;Uid=sa;Pwd=§;'",
            "DBPASS=§ ./seed",
            "migrate -database 'app:§@tcp(localhost:3306)/app'",
            "sqlplus scott/§@db",
        ] {
            assert_eq!(hidden(&text.replace('§', "sesame")), text.replace('§', "••••"));
        }
        assert_eq!(hidden("./reset.sh tr0ub4dor-horse"), "./reset.sh ••••");
        assert_eq!(hidden("./seed admin 'Summer2024!'"), "./seed admin '••••'");
        assert_eq!(hidden("curl -H 'X-Reset-Key: swordfish' x"), "curl -H 'X-Reset-Key: ••••' x");
        assert_eq!(hidden("DB_PASSWORD=a#b&c npm start"), "DB_PASSWORD=•••• npm start");
        assert_eq!(hidden("http://localhost/?key=abcd12345"), "http://localhost/?key=••••");
    }

    #[test]
    fn what_holds_no_secret_is_left_whole() {
        for text in [
            "PGPASSWORD=$DB_PASSWORD psql \"postgres://app:${DB_PASSWORD}@localhost/app\"",
            "NEXTAUTH_URL=http://localhost:3000 npm run e2e-i18n -- -p 3000 --no-auth",
            "docker run -u 1000:1000 -p 8080:80 3f9a1c2b4d5e && mkdir -p /tmp/.tmpA1b2C3d4/x",
            "./seed --password-file secrets.txt --key server.key",
            "docker run -v $PWD:/app --key /etc/keys/server app",
            "mysql -P3306 -p < dump.sql",
            "http://127.0.0.1:3000/posts?author=ada&sort_key=name&bypass=yes&id=550e8400-e29b-41d4-a716-446655440000",
        ] {
            assert_eq!(hidden(text), text);
        }
    }
}
