//! Workbooks and Parquet files.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::{parser::parse_message_type, types::Type};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::support::{Lab, assert_says};

type Cells<'a> = &'a [&'a [&'a str]];

pub fn write_workbook(lab: &Lab, name: &str, sheets: &[(&str, Cells)]) {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied())).unwrap();
    }
    workbook.save(lab.path(name)).unwrap();
}

#[test]
fn a_sheet_reads_as_it_looks() {
    let (lab, mut workbook) = (Lab::new(), Workbook::new());
    let (sheet, format) = (workbook.add_worksheet(), |code| Format::new().set_num_format(code));
    let moment = |text| ExcelDateTime::parse_from_str(text).unwrap();
    sheet.merge_range(0, 1, 0, 3, "Letters, 2024", &Format::new()).unwrap();
    sheet.write_row(2, 1, [" ID", "Text", "Sent", "Topic"]).unwrap();
    sheet.write_with_format(3, 1, 7, &format("000")).unwrap().write(3, 2, "NA").unwrap();
    sheet.write_with_format(3, 3, moment("2024-02-01"), &format("dd/mm/yyyy")).unwrap().write(3, 4, "Roads").unwrap();
    sheet.write(6, 1, 123456789012345_i64).unwrap().write(6, 2, 1.5).unwrap().write(6, 6, "an aside").unwrap();
    sheet.write_with_format(6, 3, moment("2024-02-01 09:30:00"), &format("m/d/yy h:mm")).unwrap();
    workbook.save(lab.path("letters.xlsx")).unwrap();

    lab.ok("import items letters.xlsx");
    assert_eq!(
        lab.column("items", &["id", "text", "Sent", "column 7"]),
        ["007 NA 2024-02-01 null", "123456789012345 1.5 2024-02-01 09:30:00 an aside"]
    );
    lab.ok("import labels letters.xlsx --kind human --coder r1");
    assert_eq!(lab.column("labels", &["item", "value"]), ["007 roads"]);
}

#[test]
fn the_sheet_whose_header_fits_is_read_and_a_tie_is_asked_about() {
    let lab = Lab::new();
    let (about, first, second): (Cells, Cells, Cells) =
        (&[&["Read me"]], &[&["id", "text"], &["1", "a"]], &[&["id", "text"], &["2", "b"], &["3", ""]]);
    write_workbook(&lab, "one.xlsx", &[("About", about), ("Empty", &[]), ("Wave 1", first)]);
    assert_says(&lab.both("import items one.xlsx").1, &["Only the sheet \"Wave 1\" was read, and not About."]);

    write_workbook(&lab, "two.xlsx", &[("W1", first), ("W2", second)]);
    lab.fails("import items two.xlsx", &["several of its sheets", "--sheet", "W1, W2"]);
    lab.fails("import items two.xlsx --sheet W3", &["no sheet \"W3\"", "W1, W2"]);
    lab.fails("import items two.xlsx --sheet w2", &["two.xlsx, sheet \"W2\", row 3", "text is empty"]);
    lab.ok("import items two.xlsx --sheet w2 --skip-empty");
    assert_eq!(lab.column("items", &["id"]), ["1", "2"]);
}

fn parquet_writer(lab: &Lab, schema: Type) -> SerializedFileWriter<File> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(File::create(lab.path("a.parquet")).unwrap(), Arc::new(schema), Arc::new(properties))
        .unwrap()
}

#[test]
fn parquet_reads_as_pandas_meant_it() {
    let lab = Lab::new();
    let schema = "message m { required double id; required binary text (STRING); optional int64 sent (TIMESTAMP(NANOS,false)); }";
    let mut writer = parquet_writer(&lab, parse_message_type(schema).unwrap());
    let mut group = writer.next_row_group().unwrap();
    for at in 0..3 {
        let mut column = group.next_column().unwrap().unwrap();
        match at {
            0 => column.typed::<DoubleType>().write_batch(&[1.0, 2.0], None, None),
            1 => column.typed::<ByteArrayType>().write_batch(&["Café".into(), "null".into()], None, None),
            _ => column.typed::<Int64Type>().write_batch(&[1_706_779_800_000_000_000], Some(&[1, 0]), None),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.close().unwrap();
    lab.ok("import items a.parquet");
    assert_eq!(lab.column("items", &["id", "text", "sent"]), ["1 Café 2024-02-01 09:30:00", "2 null null"]);
}

#[test]
fn a_damaged_file_or_another_kind_is_named() {
    let lab = Lab::new().with_items(3);
    for name in ["a.xlsx", "a.parquet"] {
        lab.ok(&format!("export items -o {name}"));
        let whole = std::fs::read(lab.path(name)).unwrap();
        lab.write(name, &whole[..whole.len() / 2]);
        lab.fails(&format!("import items {name}"), &[name, "damaged or cut short"]);
    }
    lab.write("old.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    lab.fails("import items old.xls", &["old Office format", ".xlsx"]);
    zip_with(&lab, "admin.jsonl");
    lab.fails("import items a.zip", &["no Excel workbook", "Unpack"]);
}

/// Gives the archive's bytes.
fn zip_with(lab: &Lab, name: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(File::create(lab.path("a.zip")).unwrap());
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(b"<x/>").unwrap();
    zip.finish().unwrap();
    std::fs::read(lab.path("a.zip")).unwrap()
}

#[test]
fn a_workbook_that_would_unpack_to_gigabytes_is_refused_unopened() {
    let lab = Lab::new();
    let mut bytes = zip_with(&lab, "xl/workbook.xml");
    let directory = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    lab.write("bomb.xlsx", bytes);
    lab.fails("import items bomb.xlsx", &["bomb.xlsx", "over 200 times its size"]);
}

#[test]
fn a_row_that_repeats_a_long_text_is_refused_by_its_limit() {
    let (lab, long) = (Lab::new(), "a".repeat(32_000));
    write_workbook(&lab, "wide.xlsx", &[("Wide", &[&["text"], &[long.as_str(); 501]])]);
    lab.fails("import items wide.xlsx", &["wide.xlsx", "over 16 MB"]);
}

#[test]
fn parquet_that_repeats_a_long_text_or_nests_deeply_is_refused_by_its_limit() {
    let lab = Lab::new();
    let mut writer = parquet_writer(&lab, parse_message_type("message m { required binary id (STRING); }").unwrap());
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&vec![ByteArray::from(vec![b' '; 500_000]); 210], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.close().unwrap();
    lab.fails("import items a.parquet --text id", &["over 200 times its size"]);

    let write_nested = |depth| {
        let leaf = Type::primitive_type_builder("text", Physical::BYTE_ARRAY).build().unwrap();
        let wrap = |inner, _| {
            Type::group_type_builder("g")
                .with_repetition(Repetition::REQUIRED)
                .with_fields(vec![Arc::new(inner)])
                .build()
                .unwrap()
        };
        parquet_writer(&lab, (0..depth).fold(leaf, wrap)).close().unwrap();
    };
    for (depth, limit) in [(100, "more than 64 levels"), (9_900, "more than 64 levels"), (10_100, "over 10000 columns")]
    {
        let roomy = std::thread::Builder::new().stack_size(256 << 20);
        std::thread::scope(|scope| drop(roomy.spawn_scoped(scope, || write_nested(depth))));
        lab.fails("import items a.parquet", &[limit]);
    }
}
