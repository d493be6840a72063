#[derive(clap::Args)]
pub struct StepArguments {}
pub fn step(_: StepArguments) -> super::Outcome {
    anyhow::bail!("no")
}
