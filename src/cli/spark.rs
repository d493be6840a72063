//! `step`, through which the Spark job pipes its partitions.

use super::arguments::StepArguments;
use super::console::{Outcome, done};
use super::correct;
use crate::distributed::Filter;
use crate::ingest::Shape;
use crate::mapping::Settings;
use std::io::{self, BufWriter};

pub fn step(arguments: StepArguments) -> Outcome {
    let settings = Shape::from(arguments.shape).applied_to(&Settings::default());
    let rows =
        arguments.corrections.map(|file| correct::read(&file, arguments.encoding, &settings.base)).transpose()?;
    let corrections = rows.into_iter().flatten().map(|(_, row)| row).collect();
    let shared = arguments.shared.map(std::fs::read_to_string).transpose()?.unwrap_or_default();
    let filter = Filter {
        settings,
        encoding: arguments.encoding,
        corrections,
        shared,
        out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
    };
    done(filter.run(arguments.step, arguments.round.into(), io::stdin().lock()))
}
