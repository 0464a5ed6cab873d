//! For a file chooser: a small valid file of a kind that it accepts.

use base64::prelude::{BASE64_STANDARD, Engine};

enum Content {
    Text(&'static str),
    Base64(&'static str),
}

/// Extension, media type and content. The first is for a chooser that takes anything.
const SAMPLES: [(&str, &str, Content); 9] = [
    ("txt", "text/plain", Content::Text("A sample file.\n")),
    (
        "png",
        "image/png",
        Content::Base64(
            "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAAAAADhZOFXAAAAEElEQVR42mNsYIAAJgaKGAAmCACQtTEKkQAAAABJRU\
             5ErkJggg==",
        ),
    ),
    (
        "jpg",
        "image/jpeg",
        Content::Base64(
            "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIx\
             wcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/wAALCAAIAAgBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAP/EABQQAQAAAAAA\
             AAAAAAAAAAAAAAD/2gAIAQEAAD8AP//Z",
        ),
    ),
    ("csv", "text/csv", Content::Text("name,email\nSample,sample@example.com\n")),
    ("json", "application/json", Content::Text("{\"name\": \"Sample\"}\n")),
    ("xml", "application/xml", Content::Text("<sample/>\n")),
    (
        "svg",
        "image/svg+xml",
        Content::Text("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"8\" height=\"8\"/>\n"),
    ),
    ("html", "text/html", Content::Text("<!doctype html><title>Sample</title>\n")),
    (
        "pdf",
        "application/pdf",
        Content::Text(
            "%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
             3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
        ),
    ),
];

/// A name and content for an `accept` attribute. An unknown extension gets text under that name.
pub fn sample(accept: &str) -> (String, Vec<u8>) {
    let accept = accept.to_ascii_lowercase().replace(".jpeg", ".jpg");
    let wanted: Vec<_> = accept.split(',').map(str::trim).collect();
    let fits = |wish: &str, extension: &str, media: &str| {
        wish.strip_prefix('.') == Some(extension)
            || wish == media
            || wish.strip_suffix('*').is_some_and(|start| media.starts_with(start))
    };
    let known = wanted
        .iter()
        .find_map(|wish| SAMPLES.iter().find(|(extension, media, _)| fits(wish, extension, media)));
    let other = wanted
        .iter()
        .filter_map(|wish| wish.rsplit(['.', '/']).next())
        .find(|end| !end.is_empty() && end.chars().all(char::is_alphanumeric));
    let (extension, _, content) = known.unwrap_or(&SAMPLES[0]);
    let bytes = match content {
        Content::Text(text) => text.as_bytes().to_vec(),
        Content::Base64(encoded) => BASE64_STANDARD.decode(encoded).expect("the samples are valid base64"),
    };
    (format!("sample.{}", other.filter(|_| known.is_none()).unwrap_or(extension)), bytes)
}

/// That of a name which [`sample`] gave.
pub fn media_type(name: &str) -> &'static str {
    SAMPLES
        .iter()
        .find(|(extension, ..)| name.strip_prefix("sample.") == Some(extension))
        .map_or("", |(_, media, _)| media)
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
