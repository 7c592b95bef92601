//! Large margin nearest neighbour solvers that prove their optimum.
