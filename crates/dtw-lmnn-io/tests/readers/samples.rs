//! One small file of each format.

use dtw_lmnn_io::Format;

pub(crate) const ASF: &str = "\
:version 1.10
:units
  length 0.5
  angle deg
:root
  order TX TY TZ RX RY RZ
  position 0 1 0
:bonedata
  begin
    name lfemur
    direction 0 -1 0
    length 4
    dof rz rx
    limits (-160.0 20.0)
           (-70.0 70.0)
  end
  begin
    name ltibia
    direction 0 0 1
    length 3
    dof rx
  end
:hierarchy
  begin
    root lfemur
    lfemur ltibia
  end
";

pub(crate) const AMC: &str = "\
# a walk
:FULLY-SPECIFIED
:DEGREES
1
root 1 2 3 4 5 -732.5
lfemur 7 8
ltibia -1.5e-014
2
root 2 3 4 5 6 7
lfemur 8 9
ltibia 10
";

pub(crate) const BVH: &str = "\
HIERARCHY
ROOT rig:Hips
{
  OFFSET 0 1 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Knee
  {
    OFFSET 1 -4 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 0 -3 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .0083333
1 2 3 4 5 6 7 8 9
2 3 4 5 6 7 8 9 1e1
";

pub(crate) const TRC: &str = "\
PathFileType\t4\t(X/Y/Z)\twalk.trc
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
60.00\t60.00\t3\t2\tmm
Frame#\tTime\tAnna:LASI\t\t\tR.Heel\t\t
\t\tX1\tY1\tZ1\tX2\tY2\tZ2

1\t0.000\t1.5\t2\t3\t4\t5\t6
2\t0.017\t2.5\t3\t4\t\t\t
3\t0.033\t3.5\t4\t5\t6\t7\t8
";

pub(crate) const VICON: &str = "\
Devices
1000
,,Plate - Force,,
Frame,Sub Frame,Fx,Fy,Fz
,,N,N,N
1,0,9,9,9

Trajectories
100
,,Anna:LASI,,,*1,,,Anna:RASI,,
Frame,Sub Frame,X,Y,Z,X,Y,Z,X,Y,Z
,,mm,mm,mm,mm,mm,mm,mm,mm,mm
1,0,1.5,2,3,9,9,9,4,5,6
2,0,2.5,3,4,9,9,9,,,
";

pub(crate) const OPTITRACK: &str = "\
Format Version,1.23,Export Frame Rate,120.000000,Total Exported Frames,2,Rotation Type,Quaternion,Length Units,Meters

,Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Marker,Marker,Marker,Marker,Marker,Marker
,Name,Wand,Wand,Wand,Wand,Wand,Wand:Tip,Wand:Tip,Wand:Tip,Unlabeled 1001,Unlabeled 1001,Unlabeled 1001
,ID,1,1,1,1,1,2,2,2,3,3,3
,,Rotation,Rotation,Position,Position,Mean Marker Error,Position,Position,Position,Position,Position,Position
Frame,Time (Seconds),X,W,X,Y,,X,Y,Z,X,Y,Z
0,0.000000,0.6,0.8,7,8,0.1,1.5,2,3,9,9,9
1,0.008333,0.8,0.6,8,9,0.1,2.5,3,4,,,
";

pub(crate) const CSV: &str = "time,x,y\n0.00,1.5,1065\n0.02,-2.25,\n0.04,3,7\n";

pub(crate) const LONG: &str = "\
trial,subject,label,frame,x
1,Anna,walk,2,2.5
1,Bo,run,1,3
1,Anna,walk,1,1.5
1,Bo,run,2,4
";

pub(crate) const TABLE: &str = "height,mass,kind\n1.5,1065,cat\n2.25,7,dog\n0.5,8,cat\n";

pub(crate) const MANIFEST: &str = "path,label,subject,first,last\ntake.csv,walk,Anna,1,2\ntake.csv,run,Bo,3,\n";

pub(crate) const TS: &str = "\
# two moves
@problemName Moves
@dimensions 2
@equalLength false
@classLabel true Up up unused
@data
1,2,3:4,?,6:Up
7,8:9,1e1:up
";

pub(crate) const ARFF: &str = r"% two moves
@relation 'two moves'
@attribute bag relational
  @attribute t0 numeric
  @attribute t1 numeric
@end bag
@attribute activity {'slow walk', 'Bo\'s run'}
@data
'1,2\n3,?','slow walk'
'5,?\n6,?','Bo\'s run'
";

pub(crate) const UCR: &str = "2\t0.5\t1.5\t2.5\n1\t3.5\tNaN\tNaN\n2\t4.5\tNaN\t5.5\n";

pub(crate) const TEXTS: [(Format, &str, &str); 10] = [
    (Format::Amc, "amc", AMC),
    (Format::Bvh, "bvh", BVH),
    (Format::Trc, "trc", TRC),
    (Format::Csv, "csv", VICON),
    (Format::Csv, "csv", OPTITRACK),
    (Format::Csv, "csv", CSV),
    (Format::Long, "csv", LONG),
    (Format::Ts, "ts", TS),
    (Format::Arff, "arff", ARFF),
    (Format::Ucr, "tsv", UCR),
];

pub(crate) fn npy(descr: &str, order: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let length = (header.len() as u16).to_le_bytes();
    b"\x93NUMPY\x01\x00".iter().copied().chain(length).chain(header.bytes()).chain(data).collect()
}

/// An array of 0, 1, 2 and so on.
pub(crate) fn counting_npy(shape: &str, count: u8) -> Vec<u8> {
    npy("<f8", "False", shape, (0..count).flat_map(|value| f64::from(value).to_le_bytes()))
}
