"""The tolerances of events, each with its reason. A rounding is epsilon times a value's size."""

# What counts as zero

BAND_ROUNDINGS = 8  # a guard this near zero is on its surface: a few operations' worth of error
MANY_ROUNDINGS = 1e3  # more than rounding explains, even after a solve or many steps
# A gap touches, even where every size is zero, below this power of the smallest number.
SMALLEST_GAP_EXPONENT = 0.75
# Locating stops just past a crossing, so a band reaches this many times as far as it was seen.
OVERSHOOT = 2
# A guard that ends up further than this many bands from zero has jumped over it.
JUMP_BANDS = 4
# Beyond epsilon to this power, of its size and of its change over a step, a guard that has just
# left its side cannot have done so continuously.
JUMP_EXPONENT = 0.5
NEAR_EXPONENT = 0.5  # within epsilon to this power of its size, a guard's rounding is as at zero

# Locating

CUBIC_ROUNDINGS = 16  # of a cubic's error are rounding, which no shorter piece would remove
PIECES_PER_SCAN = 500  # then it returns, so that the driver can answer Ctrl-C
# A piece aims short of a crossing's estimate by this share, so that it is usually clear. Each
# miss multiplies the share, up to bisection.
FIRST_CAUTION, CAUTION_GROWTH, MOST_CAUTION = 1e-3, 8, 0.5
# Newton's method aims where the way left is below this share of the last piece. Its error is about
# the way's share of the bracket, and it aims short by the second number times that.
NEWTON_SHARE, NEWTON_CAUTION = 0.2, 1
SHORTEST_AIM = 1e-6  # of a piece, since a guard that starts on its bound gives an estimate of 0
# A guard leaves its bound tangentially if its distance and slope at the start of a piece are below
# this share of its change, and is then allowed to lag that change by the second share.
TANGENT_SHARE, TANGENT_LAG = 1e-6, 0.3

# Modes

# What rests or sticks lets go only this far (a power of epsilon) past its limit, so that rounding
# does not take it up again at once.
RELEASE_EXPONENT = 2 / 3
# A row repeats others if they leave it less than this power of epsilon of its own response. As much
# compliance lets such rows share a load.
REPEATED_EXPONENT = 0.5
BROKEN_LOAD = 0.01  # of its size: a load that starts so far past its limit is no rounding
# The rate of a load is a difference: over this power of epsilon times a piece, so that its rounding
# stays within that margin, and over at least so many roundings of the time.
DIFFERENCE_EXPONENT, DIFFERENCE_ROUNDINGS = 0.25, 16
# A bounce that would rise by fewer than this many bands is lost in rounding, so the body rests.
# A contact that is as near as that touches, or sticks.
LOWEST_BOUNCE = 64
# Rounds of impacts at one instant: a light body between heavy ones needs thousands. After as many
# again, with all that lose energy made plastic, the run fails.
MOST_IMPACTS = 20_000
IMPACT_ROUNDINGS = 32  # that a solve for impulses may leave: well below what counts as closing
BISECTIONS = 44  # of a rebound that would add energy; they leave a few hundred roundings
SIZE_SLACK = 16  # a size that rounding goes by is only wanted to within this factor
SHARING_PASSES = 3  # each leaves the root of epsilon, times any ratio of masses, of the error
MOST_RAYS = 8  # of Lemke's method, each from another cover, before there counts as no solution
# A gap opens as t³, which the interpolant of a low-order step can turn into a dip. So under fixed
# steps a gap that is pulled open goes unwatched for this many.
GRACE_STEPS = 1.5
SWEEPS_PER_GUARD, SPARE_SWEEPS = 2, 8  # of choosing sides in turn; more means that they cycle
# A motion along a kink crosses it by its own error, of up to this many tolerances. It counts as
# along the kink while it stays within ALONG_KINK such errors for a share LOOK_AHEAD of a step.
KINK_ERROR, ALONG_KINK, LOOK_AHEAD = 3, 10, 0.01
MANY_STAIRS = 1e4  # in a run; fewer are located however little each matters
CLOCK_MARGIN = 4  # roundings of the time between a window and the switches at its ends
CLOCK_REACH = 16  # a step that ends within this many of a switch needs no other to reach it
# Two times for one tick, as 3·0.1 and 0.3 are, differ by fewer than so many roundings. But no
# tick reaches further than this share of its period.
TICK_ROUNDINGS, WIDEST_TICK = 8, 0.25
TICK_SHARE = 1e-6  # of a period, by which the end of a run, if added up from frames, may miss one
MOMENTUM_STEPS = 6  # of Newton's method; one is exact if L is quadratic in the velocities

# Derivatives of a run

# A guard grazes its zero if it turns back within this share of a step from there. Its depth is
# then about a millionth of its change over the step, which the step's error may well decide.
GRAZING_SHARE = 1e-3
PARTING_SHARE = 1e-6  # two events whose delays differ by more than this share do not stay together

# Runs that make no headway

COARSEST_LOCATION = 1e-7  # of the step attempted; nothing is ever located less exactly
SLOW_SCANS = 50  # in a row at a slower pace than that show a guard that is all rounding
PACE_GROWTH = 4  # by which its pieces are then lengthened
MOST_STALLS = 200  # events in a row with only rounding between their times: Zeno behaviour
# Events in a row after next to no progress are chatter. Friction is located more coarsely after
# some, which usually frees it; after the most the run fails.
SOME_CHATTER, MOST_CHATTER = 8, 300_000
CHATTER_PACE = 2  # in coarsest locations, so that coarse locating alone does not count as progress
# A body wedged in a corner of one gap never gets free, and crosses it at a pace that rounding
# sets. So there a faster pace is still chatter, and each event counts as many.
CORNER_PACE, CORNER_WEIGHT = 1e3, 100
