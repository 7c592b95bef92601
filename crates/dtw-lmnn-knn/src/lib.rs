//! Classifiers on distances, and the splits and scores that judge them.
