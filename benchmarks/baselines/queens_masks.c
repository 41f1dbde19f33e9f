/* The plain bitmask N-Queens counter: three masks of attacked columns, and no symmetry. */

static long place(unsigned board, unsigned columns, unsigned left, unsigned right) {
    if (columns == board)
        return 1;
    long solutions = 0;
    for (unsigned open = board & ~(columns | left | right); open; open &= open - 1) {
        unsigned queen = open & -open;
        solutions += place(board, columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    return solutions;
}

long count(int n) { return place((1u << n) - 1, 0, 0, 0); }
