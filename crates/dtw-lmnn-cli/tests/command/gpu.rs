use crate::support::{Lab, each};

#[test]
#[ignore = "needs an adapter"]
fn a_model_moves_between_devices() {
    let lab = Lab::new();
    let trained = lab.json("train data -o m --device gpu");
    assert!(trained["adapter"].is_string() && trained["settings"]["precision"] == "f32");
    for device in ["cpu", "gpu"] {
        let answers = lab.json(&format!("predict m new --device {device}"));
        assert_eq!(each(&answers["predictions"], "label"), serde_json::json!(["fast", "slow"]));
    }
}
