//! Accuracy by method, by class, and against the number of channels and dimensions.

use dtw_lmnn::{Evaluation, Explanation, HeldOut, MethodScore};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{Curves, GRID, INK, Scale, WIDTH, colour, dashed, label, line, px, shortened};
use crate::text::{listed, p_value, percent};

/// The most people whose accuracies are listed. More are drawn.
pub(crate) const LISTED: usize = 12;
/// The most mistakes that are listed. The JSON has all.
const MISTAKES: usize = 500;

pub(crate) fn tables(evaluation: &Evaluation) -> Markup {
    let (first, compares) = (&evaluation.methods[0], evaluation.methods.len() > 1);
    let mut names = vec!["Method", "Accuracy", "95% interval", "Balanced"];
    let mut caption = "Balanced accuracy weighs each class equally.".to_owned();
    if let Some(two) = &first.two_classes {
        names.extend(["Sensitivity", "Specificity", "AUC"]);
        caption += &format!(" The positive class is {}.", two.positive);
    }
    if first.predictions.iter().any(|one| one.group.is_some()) {
        caption += " The interval allows for a subject's samples being alike.";
    }
    names.push("p, against chance");
    if compares {
        names.push("p, against the first");
        caption += " Methods are compared by an exact paired test, or by a corrected t-test over the splits if that is more cautious.";
    }
    let rows = evaluation.methods.iter().enumerate().map(|(place, score)| {
        let mut cells = vec![score.name.clone(), percent(score.accuracy), score.interval.map(percent).join(" to ")];
        cells.push(percent(score.balanced_accuracy));
        let two = score.two_classes.iter();
        cells.extend(
            two.flat_map(|two| [percent(two.sensitivity), percent(two.specificity), format!("{:.3}", two.auc)]),
        );
        cells.push(p_value(score.p_value_chance));
        cells.extend((compares && place > 0).then(|| p_value(score.p_value_corrected)));
        cells
    });
    html! {
        (table(&caption, &names, rows))
        @if (1..=LISTED).contains(&first.by_group.len()) {
            @let groups = first.by_group.iter().map(|group| format!("{} {}", group.name, percent(group.accuracy)));
            p.note { strong { (first.name) " by group: " } (listed(groups, LISTED)) "." }
        }
    }
}

pub(crate) fn mistakes(score: &MethodScore) -> Markup {
    let row = |one: &HeldOut| vec![one.sample.clone(), one.truth.clone(), one.label.clone(), one.fold.to_string()];
    let (wrong, all) = (score.mistakes.len(), score.predictions.len());
    let cut = if wrong > MISTAKES { format!(" These are the first {MISTAKES}.") } else { String::new() };
    let caption = format!("{wrong} of {}'s {all} answers were wrong.{cut}", score.name);
    table(&caption, &["Sample", "Class", "Taken for", "Split"], score.mistakes.iter().take(MISTAKES).map(row))
}

pub(crate) fn methods(evaluation: &Evaluation) -> Figure {
    let x = Scale { values: [0.0, 1.0], places: [100.0, 500.0] };
    let (top, bottom) = (18.0, 18.0 + 36.0 * evaluation.methods.len() as f64);
    let drawing = html! {
        @for step in 0..=5 {
            @let place = x.at(f64::from(step) / 5.0);
            (line([place, top], [place, bottom], GRID)) (label([place, bottom + 9.0], "middle", &format!("{}%", 20 * step)))
        }
        @let chance = x.at(evaluation.chance);
        (dashed([chance, top - 3.0], [chance, bottom])) (label([chance, 7.0], "middle", "chance"))
        @for (at, score) in evaluation.methods.iter().enumerate() {
            @let (y, mean) = (top + 18.0 + 36.0 * at as f64, x.at(score.accuracy));
            (label([92.0, y], "end", &score.name))
            @for (split, &accuracy) in score.fold_accuracies.iter().enumerate().take(200) {
                circle cx=(x.at(accuracy)) cy=(y + 2.0 * (split * 4 % 9) as f64 - 8.0) r="3" fill=(colour(0)) opacity="0.5" {}
            }
            g stroke-width="2.5" { (line([mean, y - 14.0], [mean, y + 14.0], INK)) }
        }
    };
    let splits = evaluation.methods.iter().flat_map(|score| {
        (1..).zip(&score.fold_accuracies).map(|(split, &accuracy)| row(&[&score.name], [f64::from(split), accuracy]))
    });
    Figure {
        id: "methods".into(),
        title: "Each split".into(),
        caption: "A dot is one split's accuracy, and the bar is that of all test samples together.".into(),
        height: bottom + 20.0,
        drawing,
        numbers: [header(&["method", "split", "accuracy"])].into_iter().chain(splits).collect(),
    }
}

pub(crate) fn confusion(score: &MethodScore) -> Figure {
    let (classes, counts) = (score.confusion.classes(), score.confusion.counts());
    let (left, top, side) = (115.0, 100.0, ((WIDTH - 160.0) / classes.len() as f64).min(44.0));
    let (middle, extent) = (|at: usize| side * (at as f64 + 0.5), px(side * classes.len() as f64));
    let drawing = html! {
        rect x=(left) y=(top) width=(extent) height=(extent) fill="none" stroke=(GRID) {}
        g font-size=(px((0.8 * side).min(11.0))) {
            @for (truth, class) in classes.iter().enumerate() {
                @let (name, y) = (shortened(class, 18), top + middle(truth));
                g { title { (class) } (label([left - 5.0, y], "end", &name)) }
                g transform={ "translate(" (px(left + middle(truth))) " " (top - 6.0) ") rotate(-60)" } {
                    (label([0.0, 0.0], "start", &name))
                }
                @let total = counts[truth].iter().map(|&count| count as f64).sum::<f64>();
                @for (answer, &count) in counts[truth].iter().enumerate().filter(|(_, count)| **count > 0) {
                    @let (share, x) = (count as f64 / total, left + middle(answer));
                    rect x=(px(x - side / 2.0)) y=(px(y - side / 2.0)) width=(px(side)) height=(px(side))
                        fill=(format!("#{:x}", colorous::BLUES.eval_continuous(0.15 + 0.85 * share))) {}
                    g fill=(if share > 0.5 { "white" } else { INK }) font-size=(px((0.5 * side).min(11.0))) {
                        (label([x, y - 1.0], "middle", &count.to_string()))
                    }
                }
            }
        }
    };
    let names: Vec<&str> = ["class"].into_iter().chain(classes.iter().map(String::as_str)).collect();
    let rows =
        classes.iter().zip(counts).map(|(class, counts)| row(&[class], counts.iter().map(|&count| count as f64)));
    Figure {
        id: "confusion".into(),
        title: format!("What {} took each class for", score.name),
        caption: "Rows are the true classes, and columns the answers, counted over all splits.".into(),
        height: top + extent + 4.0,
        drawing,
        numbers: [header(&names)].into_iter().chain(rows).collect(),
    }
}

/// The figures on fewer channels, and those on fewer dimensions.
pub(crate) fn curves(found: &Explanation) -> [Vec<Figure>; 2] {
    let (chance, kept) = (Some(found.evaluation.chance), Some((found.effective_dims, "kept")));
    let mut channels = Curves {
        titles: ["channels", "test accuracy"],
        counts: found.channel_curve.iter().map(|point| point.channels).collect(),
        lines: vec![
            ("regularised", found.channel_curve.iter().map(|point| point.accuracy).collect()),
            ("without regularising", found.channel_curve.iter().map(|point| point.accuracy_unregularized).collect()),
        ],
        chance,
        chosen: (!found.selected.is_empty()).then_some((found.selected.len(), "selected")),
    };
    if channels.lines[0].1 == channels.lines[1].1 {
        channels.lines = vec![("held out", channels.lines.remove(0).1)];
    }
    let dims = Curves {
        titles: ["dimensions kept", "kNN's accuracy"],
        counts: found.dims_curve.iter().map(|point| point.dims).collect(),
        lines: vec![
            ("test", found.dims_curve.iter().map(|point| point.test_accuracy).collect()),
            ("training", found.dims_curve.iter().map(|point| point.train_accuracy).collect()),
        ],
        chance,
        chosen: kept,
    };
    let running = found.eigenvalues.iter().scan(0.0, |sum, share| {
        *sum += share;
        Some(*sum)
    });
    let eigenvalues = Curves {
        titles: ["dimension", "share of the differences"],
        counts: (1..=found.eigenvalues.len()).collect(),
        lines: vec![("each", found.eigenvalues.clone()), ("running total", running.collect())],
        chance: None,
        chosen: kept,
    };
    let captions = [
        "Each training fold ranks the channels, keeps its first few and learns again. Its test fold only scores them. \
         Except at the selected size, shared paths are still steered by all channels, which may flatter.",
        "The metric is cut to its first few dimensions, and scored by a vote of the nearest neighbours (kNN). If another \
         classifier gave the accuracy above, this curve need not reach it. In training, each sample is left out of its own vote.",
        "A dimension is a mix of channels along which pairs of samples differ. These are the eigenvalues of C, the sum of \
         D Dᵀ over training pairs, where D holds a pair's distances. A few large ones mean that channels move together.",
    ];
    let named = [
        ("channel-curve", "Accuracy with the most relevant channels", channels),
        ("dims-curve", "kNN's accuracy with the first dimensions", dims),
        ("eigenvalues", "How much each dimension holds", eigenvalues),
    ];
    let figure = |((id, title, curves), caption): ((&'static str, &str, Curves<'_>), &str)| {
        let names: Vec<&str> = [curves.titles[0]].into_iter().chain(curves.lines.iter().map(|line| line.0)).collect();
        let rows =
            curves.counts.iter().enumerate().map(|(at, &count)| {
                row(&[], [count as f64].into_iter().chain(curves.lines.iter().map(|line| line.1[at])))
            });
        let (drawing, height) = curves.draw();
        let numbers = [header(&names)].into_iter().chain(rows).collect();
        Figure { id: id.into(), title: title.into(), caption: caption.into(), height, drawing, numbers }
    };
    let all = named.into_iter().zip(captions).filter(|((.., curves), _)| !curves.counts.is_empty()).map(figure);
    <(Vec<_>, Vec<_>)>::into(all.partition(|figure| figure.id == "channel-curve"))
}
