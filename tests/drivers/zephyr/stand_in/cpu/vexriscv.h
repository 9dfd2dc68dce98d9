#pragma once

#define cpu_flush_data_cache()
