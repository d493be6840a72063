//! `step`, through which the Spark job pipes its partitions.

use super::arguments::{ShapeArguments, encoding};
use super::{Outcome, correct, done};
use crate::distributed::{Filter, Step};
use crate::identity::ROUNDS;
use crate::ingest::Shape;
use crate::mapping::Settings;
use encoding_rs::Encoding;
use std::io::{self, BufWriter};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct StepArguments {
    step: Step,
    /// Which run of `elect` this is, from 0 to 2
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(..ROUNDS.len() as i64))]
    round: u8,
    /// The lines of the channel `settled`, for `describe`
    #[arg(long, value_name = "FILE")]
    settled: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    corrections: Option<PathBuf>,
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    shape: ShapeArguments,
}

pub fn step(arguments: StepArguments) -> Outcome {
    let settings = Shape::from(arguments.shape).applied_to(&Settings::default());
    let rows =
        arguments.corrections.map(|file| correct::read(&file, arguments.encoding, &settings.base)).transpose()?;
    let corrections = rows.into_iter().flatten().map(|(_, row)| row).collect();
    let settled = arguments.settled.map(std::fs::read_to_string).transpose()?.unwrap_or_default();
    let filter = Filter {
        settings,
        encoding: arguments.encoding,
        corrections,
        out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
    };
    done(filter.run(arguments.step, arguments.round.into(), &settled, io::stdin().lock()))
}
