//! Checks the README and the pages of `docs`: their links lead somewhere, and their code is compiled.

use std::fs;
use std::path::{Path, PathBuf};

use markdown::ParseOptions;
use markdown::mdast::{Definition, Image, Link, Node};

/// Rustdoc compiles these. It would pass over `ignore`, and over a misspelt language.
const RUST: [&str; 2] = ["rust", "rust,no_run"];
const OTHER_LANGUAGES: [&str; 5] = ["json", "ron", "sh", "text", "toml"];

fn in_project(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Relative to the project, and with `/` on every platform.
fn pages_under(folder: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(in_project(folder)).unwrap() {
        let path = format!("{folder}/{}", entry.unwrap().file_name().display());
        if in_project(&path).is_dir() {
            pages.extend(pages_under(&path));
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    pages
}

fn pages() -> impl Iterator<Item = String> {
    pages_under("docs").into_iter().chain(["README.md".into()])
}

/// What `pick` finds in a page's nodes, at any depth.
fn find<T>(page: impl AsRef<Path>, pick: impl Fn(&Node) -> Option<T>) -> Vec<T> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let root = markdown::to_mdast(&text, &ParseOptions::gfm()).unwrap();
    let (mut found, mut waiting) = (Vec::new(), vec![&root]);
    while let Some(node) = waiting.pop() {
        found.extend(pick(node));
        waiting.extend(node.children().into_iter().flatten());
    }
    found
}

fn relative_links(page: &str) -> Vec<String> {
    find(page, |node| match node {
        Node::Link(Link { url, .. })
        | Node::Image(Image { url, .. })
        | Node::Definition(Definition { url, .. }) => (!url.contains("://")).then(|| url.clone()),
        _ => None,
    })
}

/// The names that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    find(page, |node| {
        matches!(node, Node::Heading(_)).then(|| {
            let mut anchor = node.to_string().to_lowercase().replace(' ', "-");
            anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
            anchor
        })
    })
}

fn leads_somewhere(page: &str, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let mut target = in_project(page);
    if !file.is_empty() {
        target.set_file_name(file);
    }
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|name| name == anchor))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().chain(["benches/peers/README.md", "CHANGELOG.md"].map(String::from)) {
        for link in relative_links(&page) {
            if !leads_somewhere(&page, &link) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let links = relative_links("README.md");
    for page in pages_under("docs") {
        assert!(links.contains(&page), "README.md has no link to {page}");
    }
}

#[test]
fn every_rust_snippet_is_a_doctest() {
    let doctests = include_str!("../src/manual.rs");
    for page in pages() {
        let languages = find(&page, |node| match node {
            Node::Code(code) => Some([&code.lang, &code.meta].map(Clone::clone)),
            _ => None,
        });
        for words in languages {
            let language = Vec::from_iter(words.into_iter().flatten()).join(" ");
            if RUST.contains(&&*language) {
                assert!(
                    doctests.contains(&format!("#[doc = include_str!(\"../{page}\")]")),
                    "{page} has Rust in it, so add it to src/manual.rs"
                );
            } else {
                assert!(
                    OTHER_LANGUAGES.contains(&&*language),
                    "{page} has a block marked {language:?}, but must use one of {RUST:?} or {OTHER_LANGUAGES:?}"
                );
            }
        }
    }
}
