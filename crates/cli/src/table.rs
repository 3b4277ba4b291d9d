//! Aligned columns, and wrapped paragraphs.

use unicode_width::UnicodeWidthStr;

const LINE: usize = 116;

/// The first `left` columns are aligned left, and the rest, which hold figures, right.
pub fn render<const N: usize>(header: [&str; N], left: usize, rows: impl IntoIterator<Item = [String; N]>) -> String {
    render_rows(header.map(String::from).into(), left, rows.into_iter().map(Vec::from))
}

pub fn render_rows(header: Vec<String>, left: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    let widths: Vec<usize> =
        (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let gap = " ".repeat(width - cell.width());
            if column < left { format!("  {cell}{gap}") } else { format!("  {gap}{cell}") }
        });
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn paragraph(text: &str) -> String {
    textwrap::fill(
        text,
        textwrap::Options::new(LINE)
            .initial_indent("  ")
            .subsequent_indent("  ")
            .word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}
