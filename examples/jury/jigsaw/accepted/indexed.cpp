// Backtracking row by row. Equal pieces are one kind, so they are never tried in each other's
// place, and every turn of a kind is filed under its top and left edges.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

enum Side { TOP, RIGHT, BOTTOM, LEFT };

struct Tile {
    std::string edges;
    std::vector<std::string>* serials;  // The pieces of its kind that are left.
};

int rows, cols;
std::vector<Tile> fitting[128][128];
std::vector<std::string> board, serials;

std::string turned(const std::string& edges) { return edges.substr(1) + edges[0]; }

bool fill(int cell) {
    if (cell == rows * cols) return true;
    const int row = cell / cols, col = cell % cols;
    const int top = row > 0 ? board[cell - cols][BOTTOM] : '0';
    const int left = col > 0 ? board[cell - 1][RIGHT] : '0';
    for (const Tile& tile : fitting[top][left]) {
        if (tile.serials->empty() || (tile.edges[RIGHT] == '0') != (col == cols - 1) ||
            (tile.edges[BOTTOM] == '0') != (row == rows - 1)) {
            continue;
        }
        board[cell] = tile.edges;
        serials[cell] = tile.serials->back();
        tile.serials->pop_back();
        if (fill(cell + 1)) return true;
        tile.serials->push_back(serials[cell]);
    }
    return false;
}

int main() {
    std::cin >> rows >> cols;
    std::map<std::string, std::vector<std::string>> kinds;
    for (int piece = 0; piece < rows * cols; ++piece) {
        std::string serial, edges(4, '0');
        std::cin >> serial >> edges[0] >> edges[1] >> edges[2] >> edges[3];
        std::string least = edges;
        for (int turn = 0; turn < 3; ++turn) least = std::min(least, edges = turned(edges));
        kinds[least].push_back(serial);
    }
    for (auto& [first, copies] : kinds) {
        std::string edges = first;
        do {
            fitting[int(edges[TOP])][int(edges[LEFT])].push_back({edges, &copies});
        } while ((edges = turned(edges)) != first);
    }
    board.resize(rows * cols);
    serials.resize(rows * cols);
    fill(0);
    for (int cell = 0; cell < rows * cols; ++cell) {
        std::cout << serials[cell];
        for (char edge : board[cell]) std::cout << ' ' << edge;
        std::cout << '\n';
    }
}
