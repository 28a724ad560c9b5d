//! Refactorings keep what a program does, and what its tests check.
