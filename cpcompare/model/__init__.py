"""The model language, the evaluator that defines it, and its lowering for solvers."""
