#include "sim/cli/command.h"

int main(void) {
    return STATUS_FAULT;
}
