//! Gives a file chooser a small, valid file of a kind that it accepts.

use base64::prelude::{BASE64_STANDARD, Engine};

/// This and [`JPEG`] are in base64.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAAAAADhZOFXAAAAEElEQVR42mNsYIAAJgaKGAAmCACQtTEKkQAAAABJRU\
    5ErkJggg==";
const JPEG: &str = "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIx\
    wcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/wAALCAAIAAgBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAP/EABQQAQAAAAAA\
    AAAAAAAAAAAAAAD/2gAIAQEAAD8AP//Z";
const PDF: &str = "%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
    3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n";

/// Extension, media type and content. The first is for a chooser that takes anything.
const SAMPLES: [(&str, &str, &str); 9] = [
    ("txt", "text/plain", "A sample file.\n"),
    ("png", "image/png", PNG),
    ("jpg", "image/jpeg", JPEG),
    ("csv", "text/csv", "name,email\nSample,sample@example.com\n"),
    ("json", "application/json", "{\"name\": \"Sample\"}\n"),
    ("xml", "application/xml", "<sample/>\n"),
    ("svg", "image/svg+xml", "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"8\" height=\"8\"/>\n"),
    ("html", "text/html", "<!doctype html><title>Sample</title>\n"),
    ("pdf", "application/pdf", PDF),
];

/// Returns a name and content for an `accept` attribute. An unknown extension gets text under that name.
pub fn sample(accept: &str) -> (String, Vec<u8>) {
    let accept = accept.to_ascii_lowercase().replace(".jpeg", ".jpg");
    let accepted: Vec<_> = accept.split(',').map(str::trim).collect();
    let fits = |wanted: &str, extension: &str, media: &str| {
        wanted.strip_prefix('.') == Some(extension)
            || wanted == media
            || wanted.strip_suffix('*').is_some_and(|start| media.starts_with(start))
    };
    let sample_for = |wanted| SAMPLES.iter().find(|(extension, media, _)| fits(wanted, extension, media));
    let known = accepted.iter().copied().find_map(sample_for);
    let mut ends = accepted.iter().filter_map(|wanted| wanted.rsplit(['.', '/']).next());
    let other = ends.find(|end| !end.is_empty() && end.chars().all(char::is_alphanumeric));
    let (extension, _, content) = known.unwrap_or(&SAMPLES[0]);
    let extension = if known.is_some() { extension } else { other.unwrap_or(extension) };
    let bytes = match *content {
        PNG | JPEG => BASE64_STANDARD.decode(content).expect("the samples are valid base64"),
        text => text.into(),
    };
    (format!("sample.{extension}"), bytes)
}

/// Returns the media type of a file that [`sample`] has named.
pub fn media_type(name: &str) -> &'static str {
    let sample = SAMPLES.iter().find(|(extension, ..)| name.strip_prefix("sample.") == Some(extension));
    sample.map_or("", |(_, media, _)| media)
}

#[cfg(test)]
mod tests {
    use super::sample;

    #[test]
    fn the_file_fits_what_is_accepted() {
        for (accept, name) in [
            ("", "sample.txt"),
            (".CSV, .txt", "sample.csv"),
            ("image/*", "sample.png"),
            (".jpeg", "sample.jpg"),
            (".gpx", "sample.gpx"),
            ("./../x y", "sample.txt"),
        ] {
            assert_eq!(sample(accept).0, name);
        }
        assert!(sample("image/png").1.starts_with(b"\x89PNG"));
    }
}
