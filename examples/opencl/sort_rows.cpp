// A group for each row. The group library takes any size of group, and any count of values.

#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  const sn::Program program(R"(
      #include <sinter/group.cl>
      kernel void sort_rows(global int* rows, uint length, local int* row) {
        rows += get_group_id(0) * length;
        for (uint i = group_item(); i < length; i += group_items()) row[i] = rows[i];
        group_sort(row, length);
        for (uint i = group_item(); i < length; i += group_items()) rows[i] = row[i];
      })");
  auto a = sn::array<int>({{5, 3, 9, 1, 7}, {2, 8, 6, 4, 0}});
  program["sort_rows"](sn::Grid(2 * 3, 3), sn::inout(a), 5, sn::local<int>(5));
  std::cout << a(0) << a(1) << '\n';  // prints [1 3 5 7 9][0 2 4 6 8]
}
