% Keeps the globals of the model language whole. Each fzn_ predicate here replaces the standard library's file of that
% name, and one without a body reaches the FlatZinc reader.

predicate bool_clause_reif(array[int] of var bool: as, array[int] of var bool: bs, var bool: b);
predicate array_int_maximum(var int: m, array[int] of var int: x);
predicate array_int_minimum(var int: m, array[int] of var int: x);
predicate array_float_maximum(var float: m, array[int] of var float: x);
predicate array_float_minimum(var float: m, array[int] of var float: x);

predicate fzn_all_different_int(array[int] of var int: x);
predicate fzn_nvalue(var int: n, array[int] of var int: x);
predicate fzn_lex_less_int(array[int] of var int: x, array[int] of var int: y);
predicate fzn_lex_less_bool(array[int] of var bool: x, array[int] of var bool: y);
predicate fzn_lex_lesseq_int(array[int] of var int: x, array[int] of var int: y);
predicate fzn_lex_lesseq_bool(array[int] of var bool: x, array[int] of var bool: y);

% The standard library has five constraints for each term. A disjunction in place of the call would grow with each.
predicate fzn_value_precede_int(int: s, int: t, array[int] of var int: x) =
  let { array[int] of var int: y = array1d(x); array[0..length(x)] of var bool: seen } in
  not seen[0] /\ forall(i in index_set(y))(
    bool_clause([seen[i - 1], y[i] != t], []) /\ bool_clause_reif([seen[i - 1], y[i] = s], [], seen[i]));

% A predicate without a body takes only arrays of one dimension.
predicate cpcompare_table(array[int] of var int: x, array[int] of int: rows);
predicate cpcompare_table_reif(array[int] of var int: x, array[int] of int: rows, var bool: b);
predicate fzn_table_int(array[int] of var int: x, array[int, int] of int: t) =
  if length(x) = 0 then card(index_set_1of2(t)) > 0 else cpcompare_table(x, array1d(t)) endif;
predicate fzn_table_bool(array[int] of var bool: x, array[int, int] of bool: t) =
  if length(x) = 0 then card(index_set_1of2(t)) > 0 else cpcompare_table(x, array1d(t)) endif;
predicate fzn_table_int_reif(array[int] of var int: x, array[int, int] of int: t, var bool: b) =
  if length(x) = 0 then b = (card(index_set_1of2(t)) > 0) else cpcompare_table_reif(x, array1d(t), b) endif;

predicate cpcompare_regular_matrix(array[int] of var int: x, int: Q, int: S, array[int] of int: d, int: q0,
                                   set of int: F);
predicate cpcompare_regular_matrix_reif(array[int] of var int: x, int: Q, int: S, array[int] of int: d, int: q0,
                                        set of int: F, var bool: b);
predicate fzn_regular(array[int] of var int: x, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F) =
  cpcompare_regular_matrix(x, Q, S, array1d(d), q0, F);
predicate fzn_regular_reif(array[int] of var int: x, int: Q, int: S, array[int, int] of int: d, int: q0,
                           set of int: F, var bool: b) =
  cpcompare_regular_matrix_reif(x, Q, S, array1d(d), q0, F, b);

function int: cpcompare_first(array[int] of var int: x) = if length(x) = 0 then 1 else min(index_set(x)) endif;

predicate cpcompare_all_different_except(array[int] of var int: x, array[int] of int: ignored);
predicate fzn_alldifferent_except(array[int] of var int: vs, set of int: S) =
  cpcompare_all_different_except(vs, [value | value in S]);

predicate cpcompare_circuit(array[int] of var int: x, int: first, bool: skip);
predicate cpcompare_circuit_reif(array[int] of var int: x, int: first, bool: skip, var bool: b);
predicate fzn_circuit(array[int] of var int: x) = cpcompare_circuit(x, cpcompare_first(x), false);
predicate fzn_subcircuit(array[int] of var int: x) = cpcompare_circuit(x, cpcompare_first(x), true);
predicate fzn_circuit_reif(array[int] of var int: x, var bool: b) =
  cpcompare_circuit_reif(x, cpcompare_first(x), false, b);
predicate fzn_subcircuit_reif(array[int] of var int: x, var bool: b) =
  cpcompare_circuit_reif(x, cpcompare_first(x), true, b);

predicate cpcompare_inverse(array[int] of var int: x, int: first_x, array[int] of var int: y, int: first_y);
predicate fzn_inverse(array[int] of var int: f, array[int] of var int: invf) =
  if length(f) = length(invf) then cpcompare_inverse(f, cpcompare_first(f), invf, cpcompare_first(invf)) else false endif;

predicate cpcompare_cardinality(array[int] of var int: x, array[int] of int: values, array[int] of var int: times,
                                bool: closed);
predicate cpcompare_cardinality_in(array[int] of var int: x, array[int] of int: values,
                                   array[int] of set of int: times, bool: closed);
predicate fzn_global_cardinality(array[int] of var int: x, array[int] of int: cover, array[int] of var int: counts) =
  cpcompare_cardinality(x, cover, counts, false);
predicate fzn_global_cardinality_closed(array[int] of var int: x, array[int] of int: cover,
                                        array[int] of var int: counts) =
  cpcompare_cardinality(x, cover, counts, true);
predicate fzn_global_cardinality_low_up(array[int] of var int: x, array[int] of int: cover, array[int] of int: lbound,
                                        array[int] of int: ubound) =
  cpcompare_cardinality_in(x, cover, [lbound[i]..ubound[i] | i in index_set(cover)], false);
predicate fzn_global_cardinality_low_up_closed(array[int] of var int: x, array[int] of int: cover,
                                               array[int] of int: lbound, array[int] of int: ubound) =
  cpcompare_cardinality_in(x, cover, [lbound[i]..ubound[i] | i in index_set(cover)], true);

predicate cpcompare_bin_packing(array[int] of var int: bins, array[int] of int: sizes, array[int] of var int: loads,
                                int: first);
predicate cpcompare_bin_packing_in(array[int] of var int: bins, array[int] of int: sizes,
                                   array[int] of set of int: loads, int: first);
predicate fzn_bin_packing_load(array[int] of var int: load, array[int] of var int: bin, array[int] of int: w) =
  cpcompare_bin_packing(bin, w, load, cpcompare_first(load));
predicate fzn_bin_packing_capa(array[int] of int: c, array[int] of var int: bin, array[int] of int: w) =
  cpcompare_bin_packing_in(bin, w, [0..most | most in c], cpcompare_first(c));
predicate fzn_bin_packing(int: c, array[int] of var int: bin, array[int] of int: w) =
  if length(bin) = 0 then true
  else cpcompare_bin_packing_in(bin, w, [0..c | b in lb_array(bin)..ub_array(bin)], lb_array(bin)) endif;

% An empty `present` means that every task is.
predicate cpcompare_cumulative(array[int] of var int: starts, array[int] of var int: lengths,
                               array[int] of var int: heights, var int: capacity, array[int] of var bool: present);
predicate fzn_cumulative(array[int] of var int: s, array[int] of var int: d, array[int] of var int: r, var int: b) =
  cpcompare_cumulative(s, d, r, b, []);
predicate fzn_cumulative_opt(array[int] of var opt int: s, array[int] of var int: d, array[int] of var int: r,
                             var int: b) =
  cpcompare_cumulative([deopt(start) | start in s], d, r, b, [occurs(start) | start in s]);

predicate cpcompare_no_overlap(array[int] of var int: starts, array[int] of var int: lengths, int: dimensions,
                               bool: strict, array[int] of var bool: present);
predicate cpcompare_tasks(array[int] of var int: s, array[int] of var int: d, bool: strict,
                          array[int] of var bool: present) =
  cpcompare_no_overlap(s, d, 1, strict, present);
predicate fzn_disjunctive(array[int] of var int: s, array[int] of var int: d) = cpcompare_tasks(s, d, false, []);
predicate fzn_disjunctive_strict(array[int] of var int: s, array[int] of var int: d) = cpcompare_tasks(s, d, true, []);
predicate fzn_disjunctive_opt(array[int] of var opt int: s, array[int] of var int: d) =
  cpcompare_tasks([deopt(start) | start in s], d, false, [occurs(start) | start in s]);
predicate fzn_disjunctive_strict_opt(array[int] of var opt int: s, array[int] of var int: d) =
  cpcompare_tasks([deopt(start) | start in s], d, true, [occurs(start) | start in s]);

% MiniZinc allows a negative side, which no_overlap does not.
predicate cpcompare_boxes(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx,
                          array[int] of var int: dy, bool: strict) =
  if forall(side in dx ++ dy)(lb(side) >= 0) then
    cpcompare_no_overlap([[x[i], y[i]][axis] | i in index_set(x), axis in 1..2],
                         [[dx[i], dy[i]][axis] | i in index_set(x), axis in 1..2], 2, strict, [])
  else
    forall(i, j in index_set(x) where i < j)(
      exists([x[a] + dx[a] <= x[i + j - a] \/ y[a] + dy[a] <= y[i + j - a] | a in {i, j}]
             ++ [dx[a] = 0 \/ dy[a] = 0 | a in {i, j} where not strict]))
  endif;
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx,
                    array[int] of var int: dy) =
  cpcompare_boxes(x, y, dx, dy, true);
predicate fzn_diffn_nonstrict(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx,
                              array[int] of var int: dy) =
  cpcompare_boxes(x, y, dx, dy, false);
