//! Writes a folder of simulated strides as BVH files, for the tutorial. Subjects differ in every joint, and strides in
//! their pace, but the classes differ in two joints. A `limp` bends the left knee less from 55% to 85% of the stride, by
//! 20° at most. A `stiff_arm` swings the right shoulder less throughout.
//!
//!     cargo run --release --example walkers FOLDER

use std::{f64::consts::PI, f64::consts::TAU, fs, path::PathBuf};

use dtw_lmnn::BoxError;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Depth first: each joint's depth, name, offset from its parent in cm, and swing in degrees.
const JOINTS: [(usize, &str, [i32; 3], f64); 15] = [
    (0, "Hips", [0, 0, 0], 3.0),
    (1, "LeftHip", [10, -6, 0], 25.0),
    (2, "LeftKnee", [2, -42, 0], 30.0),
    (3, "LeftAnkle", [1, -42, 0], 12.0),
    (1, "RightHip", [-10, -6, 0], -25.0),
    (2, "RightKnee", [-2, -42, 0], -30.0),
    (3, "RightAnkle", [-1, -42, 0], -12.0),
    (1, "Chest", [0, 42, 0], 4.0),
    (2, "Head", [0, 26, 0], 3.0),
    (2, "LeftShoulder", [19, 4, 0], -20.0),
    (3, "LeftElbow", [8, -28, 0], -10.0),
    (4, "LeftWrist", [4, -25, 0], -5.0),
    (2, "RightShoulder", [-19, 4, 0], 20.0),
    (3, "RightElbow", [-8, -28, 0], 10.0),
    (4, "RightWrist", [-4, -25, 0], 5.0),
];
const CLASSES: [&str; 3] = ["normal", "limp", "stiff_arm"];

/// The angle that a class takes from a joint, given the share of the stride that has passed.
fn held_back(class: &str, joint: &str, angle: f64, stride: f64) -> f64 {
    match (class, joint) {
        ("limp", "LeftKnee") if (0.55..0.85).contains(&stride) => 20.0 * (PI * (stride - 0.55) / 0.3).sin(),
        ("stiff_arm", "RightShoulder") => 0.45 * angle,
        _ => 0.0,
    }
}

fn hierarchy() -> String {
    let mut text = "HIERARCHY\n".to_owned();
    for (at, (depth, name, [x, y, z], _)) in JOINTS.into_iter().enumerate() {
        let (kind, channels) = if depth == 0 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
        text += &format!("{kind} {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {channels} Yrotation Xrotation Zrotation\n");
        let next = JOINTS.get(at + 1).map_or(0, |joint| joint.0);
        if next <= depth {
            text += &format!("End Site\n{{\nOFFSET 0 0 5\n}}\n{}", "}\n".repeat(depth + 1 - next));
        }
    }
    text
}

/// One stride, from anywhere in the room and in any direction. `style` scales each of the subject's joints.
fn walk(class: &str, style: &[f64; 15], rng: &mut Xoshiro256PlusPlus) -> String {
    let (frames, heading) = (rng.random_range(50..70), rng.random_range(-180.0..180.0_f64));
    let ([x, z], (sin, cos)) = ([(); 2].map(|()| rng.random_range(-300.0..300.0)), heading.to_radians().sin_cos());
    let (vigour, haste) = (style.map(|habit| habit * rng.random_range(0.9..1.1)), rng.random_range(-0.06..0.06));
    let mut text = format!("{}MOTION\nFrames: {frames}\nFrame Time: 0.02\n", hierarchy());
    for frame in 0..frames {
        let time = f64::from(frame) / f64::from(frames - 1);
        let stride = time + haste * (PI * time).sin();
        let (way, bounce) = (140.0 * stride * vigour[0], 2.0 * (2.0 * TAU * stride).sin());
        let mut values = vec![x + way * sin, 92.0 + bounce, z + way * cos];
        for ((depth, name, _, swing), vigour) in JOINTS.into_iter().zip(vigour) {
            // Each joint lags the one above it, and a knee never bends the wrong way.
            let angle = swing * vigour * (TAU * stride - 1.4 * depth as f64).sin();
            let forward =
                angle + if name.ends_with("Knee") { 35.0 } else { 0.0 } - held_back(class, name, angle, stride);
            let angles = [0.2 * angle + if depth == 0 { heading } else { 0.0 }, forward, 0.1 * angle];
            values.extend(angles.map(|angle| angle + rng.random_range(-1.0..1.0)));
        }
        text += &(values.iter().map(|value| format!("{value:.2}")).collect::<Vec<_>>().join(" ") + "\n");
    }
    text
}

fn main() -> Result<(), BoxError> {
    let root = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder to write")?);
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    for subject in 1..=7 {
        let style = [(); 15].map(|()| rng.random_range(0.85..1.15));
        for class in CLASSES {
            let files = match subject {
                7 => vec![root.join("new").join(format!("s7_{class}.bvh"))],
                _ => {
                    (1..=3).map(|take| root.join("walks").join(class).join(format!("s{subject}_{take}.bvh"))).collect()
                }
            };
            for path in files {
                fs::create_dir_all(path.parent().unwrap_or(&root))?;
                fs::write(path, walk(class, &style, rng))?;
            }
        }
    }
    println!("Wrote six subjects to {}, and a seventh to {}", root.join("walks").display(), root.join("new").display());
    Ok(())
}
