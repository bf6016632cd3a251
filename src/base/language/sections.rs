//! Reads a text file of `[named]` sections.

/// Each section's name and text.
pub fn sections(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("\n[")
        .skip(1)
        .filter_map(|section| section.split_once("]\n"))
}

/// The lines of a list that are neither blank nor comments.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}
