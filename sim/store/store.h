/* The database of results. */
#pragma once
