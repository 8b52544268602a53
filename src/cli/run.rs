//! `gradebench run`

use super::{Console, Error, Status, defaults, report, run_again};
use crate::grade::{Graded, Moves, Request};
use crate::report::race;

/// Solve and check every case with every solver, and write the reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench run
  gradebench run --problem cube --solver builtin --solver 'quick=builtin --effort 1'
  gradebench run standard --problem cube --solver mine=./a.out --solver 'py=python3 cube.py'
  gradebench run standard --problem jigsaw --submissions class/
  gradebench run exam/ --answers handed-in/
  gradebench run in/ --problem tools --solver 'a=./a.out {C}' --vary C=0.5,1,2 --race
  gradebench run big.toml --out night --resume
  gradebench run big.toml --out night --slurm 64 -- --partition=short --time=30")]
pub(super) struct Args {
    #[command(flatten)]
    request: Request,
}

pub(super) fn main(Args { mut request }: Args, console: &Console) -> Result<Status, Error> {
    let has_defaults = !request.config.no_defaults && defaults::exist();
    // The file may change, and all that it says is in the stored configuration.
    request.config.no_defaults |= has_defaults;
    if request.config.jsonl {
        console.reserve_stdout();
    }
    let jobs = super::start_workers(request.jobs.filter(|_| request.slurm.is_none()), console)?;
    let mut graded = console.control(jobs, |control| {
        let prepared = request.prepare(has_defaults, control)?;
        console.defer_interrupts();
        prepared.run(control, console)
    })?;

    if let Some(report) = &mut graded.report {
        report::print(report, &graded.folder, console)?;
        let failure = report.first_failure.as_ref();
        if let Some(command) =
            failure.and_then(|it| run_again(&request.config.narrowed(&it.case, &it.solver)))
        {
            console.say(format!("  repeat it: {command}"))?;
        }
    }
    if let Some(moves) = &graded.moves {
        print_moves(moves, console)?;
    }
    if graded.error.is_some()
        || graded
            .report
            .as_ref()
            .is_some_and(|it| !it.manifest.complete)
    {
        console.note(format!("to go on: {}", resume_command(&request, &graded)));
    }
    if let Some(error) = graded.error {
        return Err(error.into());
    }
    // A shard that has done its part has not failed.
    if !graded.broken.is_empty() && request.shard.is_none() {
        return Err(graded.broken.join("\n").into());
    }
    if let Some(standing) = &graded.standing {
        console.say(standing)?;
    }
    if let Some(report) = &graded.report {
        return Ok(report::status(report));
    }
    let (manifest, is_accepted) = graded.read()?;
    race::text(&manifest).map_or(Ok(()), |text| console.say(text))?;
    console.note(format!(
        "the results are in {}",
        graded.folder.path().display()
    ));
    Ok(Status::accepted_if(is_accepted))
}

fn print_moves(moves: &Moves, console: &Console) -> Result<(), Error> {
    console.say(if moves.grades.is_empty() {
        "no grade moved"
    } else {
        "grades that moved:"
    })?;
    for (name, points) in &moves.grades {
        let [was, is] = points
            .each_ref()
            .map(|points| points.as_deref().unwrap_or("none"));
        console.say(format!("  {name}: {was} -> {is}"))?;
    }
    match &moves.earlier {
        Some(path) => console.say(format!("the earlier results are in {}", path.display())),
        None => Ok(()),
    }
}

/// The command as it was typed, with what it needs to go on.
fn resume_command(request: &Request, graded: &Graded) -> String {
    let mut command = crate::command_line();
    let end = command
        .iter()
        .position(|arg| arg == "--")
        .unwrap_or(command.len());
    let out = request.out.is_none().then(|| {
        [
            "--out".to_owned(),
            graded.folder.path().display().to_string(),
        ]
    });
    let resume = match graded.needs_regrade() && request.slurm.is_none() {
        true => (!request.regrade).then(|| "--regrade".to_owned()),
        false => (!request.resume && !request.regrade).then(|| "--resume".to_owned()),
    };
    command.splice(end..end, out.into_iter().flatten().chain(resume));
    crate::plain::shell_command(command)
}
