use dtw_lmnn_core::cholesky;
use nalgebra::DMatrix;

/// The width of the bands into which a triangle is cut, to multiply it as rectangles.
const PANEL: usize = 128;

/// The equations `(KᵀK + penalty) W = KᵀY`. K holds the samples' kernel values at some landmarks, and Y their wanted
/// outputs.
///
/// Both products are sums over samples. So each fold's are found once, and serve every fit that leaves another out.
#[derive(Debug)]
pub struct NormalEquations {
    /// The lower triangle of `KᵀK`.
    gram: DMatrix<f64>,
    /// `KᵀY`, landmarks × outputs.
    sums: DMatrix<f64>,
}

impl NormalEquations {
    /// The equations of no samples.
    pub fn new(landmarks: usize, outputs: usize) -> Self {
        Self { gram: DMatrix::zeros(landmarks, landmarks), sums: DMatrix::zeros(landmarks, outputs) }
    }

    /// Adds samples, given their `kernel` as landmarks × samples, and what is `wanted` as samples × outputs.
    /// `None` if the sizes do not fit.
    pub fn add(&mut self, kernel: &DMatrix<f64>, wanted: &DMatrix<f64>) -> Option<()> {
        ((kernel.nrows(), wanted.ncols()) == self.sums.shape() && kernel.ncols() == wanted.nrows()).then_some(())?;
        let (m, transposed) = (kernel.nrows(), kernel.transpose());
        for start in (0..m).step_by(PANEL) {
            let columns = start..m.min(start + PANEL);
            let mut panel = self.gram.view_range_mut(start.., columns.clone());
            panel.gemm(1.0, &kernel.rows_range(start..), &transposed.columns_range(columns), 1.0);
        }
        self.sums.gemm(1.0, kernel, wanted, 1.0);
        Some(())
    }

    /// W as landmarks × outputs, for the samples of all `folds` but the one `left_out`. A landmark that `is_unused`
    /// gets weights of 0.
    ///
    /// `None` if the sizes do not fit, the equations are not positive definite, or `go_on` says to stop.
    pub fn solve(
        folds: &[Self],
        left_out: Option<usize>,
        penalty: DMatrix<f64>,
        is_unused: impl Fn(usize) -> bool,
        go_on: &dyn Fn() -> bool,
    ) -> Option<DMatrix<f64>> {
        let (m, outputs) = folds.first()?.sums.shape();
        (penalty.shape() == (m, m) && folds.iter().all(|fold| fold.sums.shape() == (m, outputs))).then_some(())?;
        let (mut gram, mut sums) = (penalty, DMatrix::zeros(m, outputs));
        for (_, fold) in folds.iter().enumerate().filter(|&(at, _)| Some(at) != left_out) {
            gram += &fold.gram;
            sums += &fold.sums;
        }
        for at in (0..m).filter(|&at| is_unused(at)) {
            gram.fill_row(at, 0.0);
            gram.fill_column(at, 0.0);
            gram[(at, at)] = 1.0;
            sums.fill_row(at, 0.0);
        }
        let factor = cholesky::factor(gram, go_on)?;
        factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&sums)?)
    }
}
