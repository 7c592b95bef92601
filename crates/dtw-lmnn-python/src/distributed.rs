//! Training in partitions. What travels between processes is bytes, whose size Dask can see.

use dtw_lmnn::{DtwLmnn, Labels, Params, Partition, PartitionSums};
use pyo3::prelude::*;

use crate::errors::{from_json, raise};
use crate::{data::Data, job::Job, model::Model};

/// It reports to the job that made it, so its methods take that same job.
#[pyclass(frozen, module = "dtw_lmnn._native")]
pub(crate) struct TrainingPlan(dtw_lmnn::TrainingPlan);

#[pymethods]
impl TrainingPlan {
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        params: &str,
        labels: Vec<String>,
        groups: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let settings = DtwLmnn::from(from_json::<Params>(params)?);
        job.run(py, |monitor| settings.with_monitor(monitor).plan(labels.into(), groups.map(Labels::new))).map(Self)
    }

    fn sample(&self) -> Vec<usize> {
        self.0.sample().to_vec()
    }

    fn fit_sample(&self, py: Python<'_>, job: &Job, data: &Data) -> PyResult<Model> {
        job.run(py, |_| self.0.fit_sample(data.recordings())).map(Model)
    }

    fn partition(&self, start: usize, end: usize) -> PyResult<Vec<u8>> {
        Ok(self.0.partition(start..end).map_err(raise)?.to_bytes())
    }

    fn finish(&self, py: Python<'_>, job: &Job, model: &Model, sums: &[u8]) -> PyResult<Model> {
        model.run(py, job, |model| self.0.finish(&model, PartitionSums::from_bytes(sums)?)).map(Model)
    }
}

#[pyfunction]
pub(crate) fn partition_sums(
    py: Python<'_>,
    job: &Job,
    model: &[u8],
    partition: &[u8],
    data: &Data,
) -> PyResult<Vec<u8>> {
    job.run(py, |monitor| {
        let model = dtw_lmnn::Model::from_bytes(model)?.with_monitor(monitor);
        Ok(Partition::from_bytes(partition)?.sums(&model, data.recordings())?.to_bytes())
    })
}

#[pyfunction]
pub(crate) fn merge_sums(py: Python<'_>, job: &Job, first: &[u8], second: &[u8]) -> PyResult<Vec<u8>> {
    job.run(py, |_| Ok(PartitionSums::from_bytes(first)?.merge(PartitionSums::from_bytes(second)?)?.to_bytes()))
}
