//! Clusters a data set on one thread, and prints the clusters and the seconds as JSON. Reading is not timed.
//!
//! `cargo bench --bench cluster_job -- DATA CLUSTERS`

use std::{env, time::Instant};

use dtw_lmnn::{BoxError, Explorer};

fn main() -> Result<(), BoxError> {
    let [data, count] = &env::args().skip(1).filter(|word| word != "--bench").collect::<Vec<_>>()[..] else {
        println!("cluster_job takes the data, and the number of clusters");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (recordings, start) = (dtw_lmnn::read(data)?, Instant::now());
    let (_, clusters) = Explorer::default().with_clusters(count.parse()?).cluster(&recordings)?;
    println!("{}", serde_json::json!({ "clusters": clusters, "seconds": start.elapsed().as_secs_f64() }));
    Ok(())
}
