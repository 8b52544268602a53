// Wrong on purpose: it puts each stamp inside the last press of its height and the last press of
// its width, as far up and left as it can. That can cut off cells which only it could still reach.

#include <iostream>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    int boards;
    std::cin >> boards;
    while (boards-- > 0) {
        int side, given;
        std::cin >> side >> given;
        std::vector<int> widest_unused(side + 1, side);
        std::vector<int> left_by_height(side + 1, 1), top_by_width(side + 1, 1);
        while (given-- > 0) {
            int height, width, top, left;
            std::cin >> height >> width >> top >> left;
            widest_unused[height] = width - 1;
            left_by_height[height] = left;
            top_by_width[width] = top;
        }
        for (int height = side; height > 0; --height) {
            for (int width = widest_unused[height]; width > 0; --width) {
                // The mistake: the presses of other sizes limit this one too.
                std::cout << height << ' ' << width << ' ' << top_by_width[width] << ' '
                          << left_by_height[height] << '\n';
            }
        }
    }
}
