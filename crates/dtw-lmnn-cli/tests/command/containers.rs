//! Archives, workbooks, MATLAB and JSON files.
