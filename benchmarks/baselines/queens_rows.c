/* The classic N-Queens counter: each new queen is tested against the earlier rows. */
#include <stdlib.h>

static int is_promising(const int *columns, int row, int column) {
    for (int earlier = 0; earlier < row; earlier++)
        if (columns[earlier] == column || abs(columns[earlier] - column) == row - earlier)
            return 0;
    return 1;
}

static long place(int *columns, int n, int row) {
    if (row == n)
        return 1;
    long solutions = 0;
    for (int column = 0; column < n; column++)
        if (is_promising(columns, row, column)) {
            columns[row] = column;
            solutions += place(columns, n, row + 1);
        }
    return solutions;
}

long count(int n) {
    int columns[32];
    return place(columns, n, 0);
}
