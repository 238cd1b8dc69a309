/* Files include this, though they have all that it gives already. */
#pragma once
