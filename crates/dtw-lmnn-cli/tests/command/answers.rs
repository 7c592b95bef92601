//! Data on which a careless test or split gives a wrong answer.
