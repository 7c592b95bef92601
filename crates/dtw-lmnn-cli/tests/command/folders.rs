//! How files and folders form recordings, classes and groups.
