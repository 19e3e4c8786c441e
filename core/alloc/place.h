/* The one placer. */
#pragma once
