// The given presses bound where the next press of each height and of each width can start. Choose
// nested intervals within those bounds, and press the unused stamps on them, largest first.

#include <algorithm>
#include <iostream>
#include <vector>

// Rows or columns. A stamp has its length along the axis and its breadth across it.
struct Axis {
    // By breadth, the length of the next such press, and the least start that it may have.
    std::vector<int> length, least;

    explicit Axis(int side) : length(side + 1, side), least(side + 1, 1) {}

    // A press lies within the last of its breadth, and within the next that is one narrower.
    void press(int breadth, int size, int start) {
        length[breadth] = size - 1;
        least[breadth] = start;
        least[breadth - 1] = std::max(least[breadth - 1], start + size - length[breadth - 1]);
    }

    // By length, the least start such that each interval lies within the longer ones.
    std::vector<int> starts(int side) const {
        std::vector<int> start(side + 1, 1);
        for (int breadth = 1; breadth <= side; ++breadth) {
            start[length[breadth]] = std::max(start[length[breadth]], least[breadth]);
        }
        for (int size = 2; size <= side; ++size) start[size] = std::max(start[size], start[size - 1] - 1);
        for (int size = side - 1; size > 0; --size) start[size] = std::max(start[size], start[size + 1]);
        return start;
    }
};

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int boards, side, given;
    std::cin >> boards;
    while (boards-- > 0 && std::cin >> side >> given) {
        Axis rows(side), columns(side);
        for (int height, width, top, left; given-- > 0 && std::cin >> height >> width >> top >> left;) {
            rows.press(width, height, top);
            columns.press(height, width, left);
        }
        const std::vector<int> top = rows.starts(side), left = columns.starts(side);
        for (int height = side; height > 0; --height) {
            for (int width = columns.length[height]; width > 0; --width) {
                std::cout << height << ' ' << width << ' ' << top[height] << ' ' << left[width] << '\n';
            }
        }
    }
}
