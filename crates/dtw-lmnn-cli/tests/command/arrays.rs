//! NumPy arrays: their axes and their labels.
