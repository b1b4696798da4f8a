//! `peers compare`: times the engines in turn on the benchmark scenes, and prints a table.

mod check;
mod scenes;

use std::{env, fs, num::NonZeroU16, path::PathBuf, process::Command};

use bevy::math::{Vec3, ops, vec3};
use clap::Args;

use self::scenes::Case;
use crate::{
    Result,
    casts::Tally,
    draft::Draft,
    engine::{Engine, cargo, output},
    outcome::Outcome,
};

#[derive(Args)]
pub struct Compare {
    /// How many threads do physics; there is a table for each number
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    threads: Vec<NonZeroU16>,
    /// How many runs each median is taken from
    #[arg(long, default_value = "3")]
    rounds: NonZeroU16,
    /// Only these scenes; `casts` names the table of ray and shape casts
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// The engines to compare with. `box3d:8` is Box3D with 8 substeps
    #[arg(long, value_delimiter = ',', default_value = "box3d,rapier")]
    peers: Vec<String>,
    /// The `impetus` command [default: built from this checkout]
    #[arg(long)]
    impetus: Option<PathBuf>,
    /// Where the scene files are written
    #[arg(long, default_value = "target/scenes")]
    folder: PathBuf,
}

impl Compare {
    pub fn execute(&self) -> Result<()> {
        let names = || {
            scenes::MAIN
                .iter()
                .chain(scenes::OTHERS)
                .map(|case| case.name)
        };
        let is_known =
            |name: &str| ["cars", "casts"].contains(&name) || names().any(|known| known == name);
        if let Some(name) = self.only.iter().find(|name| !is_known(name)) {
            return Err(format!("no scene is called {name:?}").into());
        }
        fs::create_dir_all(&self.folder)?;
        if names().any(|name| self.wants(name)) {
            self.time_scenes()?;
        }
        if self.wants("cars") {
            self.time_vehicles()?;
        }
        if self.wants("casts") {
            self.time_casts()?;
        }
        Ok(())
    }

    fn time_scenes(&self) -> Result<()> {
        let peers = self.peers.iter().map(|name| Engine::peer(name));
        let mut engines = peers.collect::<Result<Vec<_>>>()?;
        engines.insert(0, Engine::ours(self.impetus.as_deref())?);
        for &threads in &self.threads {
            println!(
                "\n| Threads: {threads} | Ours | {} | Ratio |",
                self.peers.join(" | ")
            );
            println!("{}|", "| --- ".repeat(self.peers.len() + 3));
            let mut ratios = self.time_all(scenes::MAIN, &engines, threads)?;
            ratios.extend(self.time_all(scenes::OTHERS, &engines, threads)?);
            if ratios.len() == scenes::MAIN.len() + scenes::OTHERS.len() {
                let blanks = "| ".repeat(self.peers.len() + 1);
                for (name, ratios) in [
                    ("the first ten", &ratios[..scenes::MAIN.len()]),
                    ("all", &ratios),
                ] {
                    let mean = ops::powf(ratios.iter().product(), 1.0 / ratios.len() as f32);
                    println!("| geometric mean of {name} {blanks}| {mean:.2} |");
                }
            }
        }
        Ok(())
    }

    fn time_vehicles(&self) -> Result<()> {
        let engines = [
            Engine::ours(self.impetus.as_deref())?,
            Engine::peer("rapier")?,
        ];
        for &threads in &self.threads {
            println!("\n| Threads: {threads} | Ours | rapier | Ratio |\n| --- | --- | --- | --- |");
            self.time_all(scenes::VEHICLES, &engines, threads)?;
        }
        Ok(())
    }

    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|wanted| wanted == name)
    }

    fn write(&self, case: &Case) -> Result<(Draft, PathBuf)> {
        let mut draft = Draft::default();
        (case.build)(&mut draft);
        let path = self.folder.join(format!("{}.physics.ron", case.name));
        fs::write(&path, draft.text(60))?;
        Ok((draft, fs::canonicalize(path)?))
    }

    fn time_all(
        &self,
        cases: &[Case],
        engines: &[Engine],
        threads: NonZeroU16,
    ) -> Result<Vec<f32>> {
        let wanted = cases.iter().filter(|case| self.wants(case.name));
        wanted
            .map(|case| self.time(case, engines, threads))
            .collect()
    }

    /// Prints a row, and gives our time over that of the fastest peer whose result is sound.
    fn time(&self, case: &Case, engines: &[Engine], threads: NonZeroU16) -> Result<f32> {
        let (draft, path) = self.write(case)?;
        let run = |engine: &Engine, every: u32| {
            Outcome::parse(&output(&mut engine.run(
                &path,
                case.steps,
                every,
                threads.get(),
            ))?)
        };
        let mut results = vec![(Vec::new(), true); engines.len()];
        for _ in 0..self.rounds.get() {
            for (engine, (times, is_sound)) in engines.iter().zip(&mut results) {
                let outcome = run(engine, case.steps)?;
                times.push(outcome.summary.mean_step_ms as f32);
                *is_sound &= case
                    .checks
                    .iter()
                    .all(|&check| check.passes(&outcome, &draft));
            }
        }
        let (mut row, mut sound_times) = (format!("| `{}`", case.name), Vec::new());
        for (engine, (times, is_sound)) in engines.iter().zip(results) {
            let time = median(times);
            row += &format!(" | {time:.2}{}", if is_sound { "" } else { ", unsound" });
            if !draft.anchors.is_empty() {
                // A run of its own, since printing frames empties the processor's caches.
                row += &format!(" ({:.1} cm)", 100.0 * run(engine, 4)?.widest_gap(&draft));
            }
            if draft.reports_overlap {
                row += &format!(
                    " ({:.2} mm)",
                    1e3 * check::overlap(&run(engine, case.steps)?, &draft)
                );
            }
            sound_times.push(if is_sound { time } else { f32::INFINITY });
        }
        let ratio = sound_times[0]
            / sound_times[1..]
                .iter()
                .fold(f32::INFINITY, |a, &b| a.min(b));
        println!("{row} | {ratio:.2} |");
        Ok(ratio)
    }

    fn time_casts(&self) -> Result<()> {
        println!("\n| Cast | Ours | Rapier | Ratio | Hits |\n| --- | --- | --- | --- | --- |");
        for (name, half_width) in [("terrain", 40.0), ("open_world", 500.0)] {
            let case = scenes::MAIN.iter().find(|case| case.name == name);
            let (mut draft, scene) = self.write(case.ok_or("a scene is missing")?)?;
            let mut ray = |_| {
                let origin = draft.dice.vector(vec3(half_width, 1.0, half_width)) + Vec3::Y * 4.0;
                let heading = draft.dice.vector(vec3(1.0, 0.3, 1.0)) - Vec3::Y * 0.3;
                [origin, heading.normalize()].map(Vec3::into)
            };
            let rays: Vec<[[f32; 3]; 2]> = (0..20_000).map(&mut ray).collect();
            let path = scene.with_extension("json");
            fs::write(&path, serde_json::to_string(&rays)?)?;
            let (mut ours, mut theirs) = (
                cargo(&["bench", "--bench", "casts", "--quiet"]),
                Command::new(env::current_exe()?),
            );
            let [ours, theirs] = [ours.arg("--"), theirs.arg("casts")].map(|command| {
                Ok::<Vec<Tally>, Box<dyn std::error::Error>>(serde_json::from_str(&output(
                    command.args([&scene, &path]),
                )?)?)
            });
            for (ours, theirs) in ours?.iter().zip(&theirs?) {
                let (our_time, their_time) = (ours.microseconds, theirs.microseconds);
                println!(
                    "| {} on `{name}` | {our_time:.2} | {their_time:.2} | {:.2} | {}, {} |",
                    ours.name,
                    our_time / their_time,
                    ours.hits,
                    theirs.hits
                );
            }
        }
        Ok(())
    }
}

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    0.5 * (values[(values.len() - 1) / 2] + values[values.len() / 2])
}
