// The cube's checker and input validator. Stickers are numbered from 0 in the input's order.

#include <set>

#include "judge.h"

using Cube = std::string;
constexpr const char* NAMES[] = {"UP", "FRONT", "LEFT", "RIGHT", "BACK", "DOWN"};
constexpr std::string_view INITIALS = "UFLRBD", CONTEST_CENTRES = "YOGBRW";
constexpr int MAX_MOVES = 1'000'000;

// Both tables go clockwise round a face.
constexpr int BORDER[8] = {0, 1, 2, 5, 8, 7, 6, 3};
constexpr int NEIGHBOURS[6][12] = {
    {9, 10, 11, 18, 19, 20, 36, 37, 38, 27, 28, 29}, {6, 7, 8, 27, 30, 33, 47, 46, 45, 26, 23, 20},
    {0, 3, 6, 9, 12, 15, 45, 48, 51, 44, 41, 38},    {11, 14, 17, 2, 5, 8, 42, 39, 36, 47, 50, 53},
    {2, 1, 0, 18, 21, 24, 51, 52, 53, 35, 32, 29},   {15, 16, 17, 33, 34, 35, 42, 43, 44, 24, 25, 26},
};

// Each place's stickers, clockwise from the one on UP or DOWN, or else on FRONT or BACK.
using Places = std::vector<std::vector<int>>;
const Places CORNERS = {{8, 27, 11},  {6, 9, 20},   {0, 18, 38},  {2, 36, 29},
                        {47, 17, 33}, {45, 26, 15}, {51, 44, 24}, {53, 35, 42}};
const Places EDGES = {{7, 10},  {3, 19},  {1, 37},  {5, 28},  {46, 16}, {48, 25},
                      {52, 43}, {50, 34}, {12, 23}, {14, 30}, {41, 21}, {39, 32}};

Cube read_cube(Reader& input) {
    Cube cube;
    for (const char* name : NAMES) {
        if (input.token(name, '\n') != name) input.refuse(name);
        const auto colours = input.token("nine capital letters", '\n');
        const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
        if (colours.size() != 9 || !std::all_of(colours.begin(), colours.end(), is_capital)) {
            input.refuse("nine capital letters");
        }
        cube += colours;
    }
    input.finish();
    return cube;
}

// Requires each piece once, and turns that cancel. Gives the parity of their permutation.
bool check_pieces(const Cube& cube, const std::string& centres, const Places& places, const char* kind) {
    const int sides = places[0].size();
    std::vector<size_t> pieces;
    int turns = 0;
    for (const auto& place : places) {
        for (size_t piece = 0; piece < places.size(); ++piece) {
            for (int turn = 0; turn < sides; ++turn) {
                bool fits = true;
                for (int side = 0; side < sides; ++side) {
                    fits &= cube[place[(side + turn) % sides]] == centres[places[piece][side] / 9];
                }
                if (fits) pieces.push_back(piece), turns += turn;
            }
        }
    }
    require_valid(std::set(pieces.begin(), pieces.end()).size() == places.size(), "some ", kind, " is missing");
    require_valid(turns % sides == 0, "one ", kind, " is turned in its place");
    bool is_odd = false;
    for (size_t later = 0; later < pieces.size(); ++later) {
        for (size_t earlier = 0; earlier < later; ++earlier) is_odd ^= pieces[earlier] > pieces[later];
    }
    return is_odd;
}

void validate(Reader& input, Bounds bounds) {
    const Cube cube = read_cube(input);
    std::string centres;
    for (int face = 0; face < 6; ++face) centres += cube[9 * face + 4];
    require_valid(std::set(centres.begin(), centres.end()).size() == 6, "two centres have one colour");
    require_valid(!bounds.contest || centres == CONTEST_CENTRES, "the centres are not ", CONTEST_CENTRES);
    require_valid(check_pieces(cube, centres, CORNERS, "corner") == check_pieces(cube, centres, EDGES, "edge"),
                  "two pieces are swapped");
}

void turn(Cube& cube, int face, int quarters) {
    const Cube before = cube;
    const int first = 9 * face, *ring = NEIGHBOURS[face];
    for (int i = 0; i < 12; ++i) cube[ring[(i + 3 * quarters) % 12]] = before[ring[i]];
    for (int i = 0; i < 8; ++i) cube[first + BORDER[(i + 2 * quarters) % 8]] = before[first + BORDER[i]];
}

void check(Reader& input, Reader& output) {
    Cube cube = read_cube(input);
    const int moves = output.number("the number of moves", 0, MAX_MOVES, '\n');
    for (int made = 0; made < moves; ++made) {
        const auto move = output.token("a move", ' ');
        const size_t face = INITIALS.find(move[0]);
        if (face == INITIALS.npos || (move.size() > 1 && move.substr(1) != "i")) {
            output.refuse("one of U Ui D Di L Li R Ri F Fi B Bi");
        }
        turn(cube, face, move.size() == 1 ? 1 : 3);
    }
    output.finish();

    int points = 0, whole_faces = 0;
    for (auto face = cube.begin(); face != cube.end(); face += 9) {
        int majority = 0;
        for (int at = 0; at < 9; ++at) majority = std::max<int>(majority, std::count(face, face + 9, face[at]));
        whole_faces += majority == 9;
        points += majority + 4 * (majority == 9);
    }
    if (whole_faces < 6) quit(points, "partially correct (", points, ") the cube is not solved");
    quit(POINTS, "points ", points + (12 + 200.0 / std::max(moves, 1)));
}
