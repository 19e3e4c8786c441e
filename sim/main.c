#include "core/base/interrupt.h"
#include "sim/cli/commands.h"

int main(int count, char **words) {
    interrupt_install();
    return (int)commands_run((const char *const *)words + (count > 0));
}
