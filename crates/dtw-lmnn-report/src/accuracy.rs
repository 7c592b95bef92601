//! Accuracy by method, by class, and against the number of channels and dimensions.

use dtw_lmnn::{Evaluation, Explanation, MethodScore};
use maud::{Markup, html};

use crate::figure::{Figure, header, row, table};
use crate::plot::{Curves, GRID, INK, Scale, WIDTH, colour, dashed, label, line, px, shortened};
use crate::text::{p_value, percent, some};

pub(crate) fn tables(evaluation: &Evaluation) -> Markup {
    let rows = evaluation.methods.iter().enumerate().map(|(place, score)| {
        let tests = [score.p_value, score.p_value_corrected].map(|p| if place == 0 { "–".into() } else { p_value(p) });
        let own = [score.name.clone(), percent(score.accuracy), percent(score.std), p_value(score.p_value_chance)];
        own.into_iter().chain(tests).collect()
    });
    let caption = "The paired t-test is against the first method. Folds share their training samples, so trust the \
                   p-value with Nadeau and Bengio's correction.";
    let first = &evaluation.methods[0];
    html! {
        (table(caption, &["Method", "Accuracy", "Deviation", "p, chance", "p, paired", "p, corrected"], rows))
        @if !first.by_group.is_empty() {
            @let groups = first.by_group.iter().map(|group| format!("{} {}", group.name, percent(group.accuracy)));
            p { strong { (first.name) " by group: " } (some(groups, 100)) "." }
        }
    }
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
        id: "methods",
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
        id: "confusion",
        title: format!("What {} took each class for", score.name),
        caption: "Rows are the true classes, and columns the answers, counted over all splits.".into(),
        height: top + extent + 4.0,
        drawing,
        numbers: [header(&names)].into_iter().chain(rows).collect(),
    }
}

pub(crate) fn curves(found: &Explanation) -> Vec<Figure> {
    let (chance, kept) = (Some(found.evaluation.chance), Some((found.effective_dims, "kept")));
    let channels = Curves {
        titles: ["channels", "test accuracy"],
        counts: found.channel_curve.iter().map(|point| point.channels).collect(),
        lines: vec![
            ("regularised", found.channel_curve.iter().map(|point| point.accuracy).collect()),
            ("without regularising", found.channel_curve.iter().map(|point| point.accuracy_unregularized).collect()),
        ],
        chance,
        chosen: (!found.selected.is_empty()).then_some((found.selected.len(), "selected")),
    };
    let dims = Curves {
        titles: ["effective dimensions", "accuracy"],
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
        titles: ["eigenvalue", "share of their sum"],
        counts: (1..=found.eigenvalues.len()).collect(),
        lines: vec![("each", found.eigenvalues.clone()), ("running total", running.collect())],
        chance: None,
        chosen: kept,
    };
    let captions = [
        "Each training fold ranks the channels, keeps its first few and learns again. Its test fold only scores them. \
         Except at the selected size, shared paths are still steered by all channels, which may flatter.",
        "kNN under the metric, cut to the leading eigenvectors of C. The training figure leaves each sample out of its vote.",
        "How the pair features spread over directions, averaged over folds. Few large ones mean that channels move together.",
    ];
    let named = [
        ("channel-curve", "Accuracy with the most relevant channels", channels),
        ("dims-curve", "Accuracy with the leading dimensions", dims),
        ("eigenvalues", "The eigenvalues of C", eigenvalues),
    ];
    let figure = |((id, title, curves), caption): ((&'static str, &str, Curves<'_>), &str)| {
        let names: Vec<&str> = [curves.titles[0]].into_iter().chain(curves.lines.iter().map(|line| line.0)).collect();
        let rows =
            curves.counts.iter().enumerate().map(|(at, &count)| {
                row(&[], [count as f64].into_iter().chain(curves.lines.iter().map(|line| line.1[at])))
            });
        let (drawing, height) = curves.draw();
        let numbers = [header(&names)].into_iter().chain(rows).collect();
        Figure { id, title: title.into(), caption: caption.into(), height, drawing, numbers }
    };
    named.into_iter().zip(captions).filter(|((.., curves), _)| !curves.counts.is_empty()).map(figure).collect()
}
