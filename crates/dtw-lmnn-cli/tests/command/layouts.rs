//! Layouts of tables, as labs and loggers save them.
