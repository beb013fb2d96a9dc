//! `hudi_rs_writer TABLE ROWS.jsonl append|upsert COPY_ON_WRITE|MERGE_ON_READ ROWS_A_COMMIT [KEY=VALUE]...`
//!
//! Reads trips into memory and prints a line. Given a line in turn, it writes them with hudi-rs and prints another.

use std::{error::Error, fs::File, io::stdin, io::BufReader, sync::Arc};

use arrow::datatypes::{DataType, Field, Schema};
use hudi::table::Table;

fn trip_schema() -> Schema {
    let names = "uuid ts rider driver begin_lat begin_lon end_lat end_lon fare city status";
    let type_of = |name: &str| match name {
        "ts" => DataType::Int64,
        "uuid" | "rider" | "driver" | "city" | "status" => DataType::Utf8,
        _ => DataType::Float64,
    };
    let fields = names.split(' ').map(|name| Field::new(name, type_of(name), true));
    Schema::new(fields.collect::<Vec<_>>())
}

fn report(state: &str) -> std::io::Result<usize> {
    println!("{state}");
    stdin().read_line(&mut String::new())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, rows, operation, table_type, per_commit, options @ ..] = &arguments[..] else {
        return Err("too few arguments".into());
    };
    let batches = arrow::json::ReaderBuilder::new(Arc::new(trip_schema()))
        .with_batch_size(per_commit.parse()?)
        .build(BufReader::new(File::open(rows)?))?
        .collect::<Result<Vec<_>, _>>()?;
    let mut builder = Table::create(path)
        .with_table_name("trips")
        .with_table_type(table_type.parse()?)
        .with_record_key_fields(["uuid"])
        .with_ordering_fields(["ts"])
        .with_partition_fields(["city"])
        .with_metadata_table_enabled(false);
    for (key, value) in options.iter().filter_map(|option| option.split_once('=')) {
        builder = builder.with_option(key, value);
    }
    let mut table = builder.create().await?;

    report("ready")?;
    for batch in batches {
        if operation == "append" {
            table.append([batch]).await?;
        } else {
            table.upsert([batch]).await?;
        }
    }
    report("done")?;
    Ok(())
}
