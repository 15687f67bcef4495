"""Every number that the detector's rules use. Heights are above the field."""

# Time
FORGET_SECONDS = 900
OUTAGE_SECONDS = 100
"""After a longer gap between polls, nobody saw whether an aircraft fell silent or turned."""
STALE_SECONDS = 120
"""A position that is older than this when it is first listed is not used."""

# What no aircraft does
MAX_SPEED_MPS = 400
POSITION_SLACK_M = 2_000
MAX_VERTICAL_MPS = 30
ALTITUDE_SLACK_M = 60
RATE_SLACK_MPS = 3
"""How far the mean rate between two fixes can lie outside the rates that they report."""
MAX_SINK_MPS = 15
"""On an approach."""
MIN_HEIGHT_M = -400
MAX_CORRECTION_M = 500
"""Between geometric and barometric altitude."""
CORRECTION_STEP_M = 40
"""How far that changes from one fix to the next."""
DOUBTS = 2
"""After so many impossible values in a row, it is the earlier value that is dropped."""

# Flight and ground
FLYING_MPS = 28
TAXI_MPS = 20
AIRBORNE_HEIGHT_M = 200
"""Above what the weather can make a barometer read on the runway, on most days."""
TAKE_OFF_GAIN_M = 100
GROUND_FLAG_HEIGHT_M = 400
FIELD_RADIUS_M = 4_000
FAR_RUNWAY_RADIUS_M = 7_000
"""For an aircraft that was seen to approach that airport."""
VICINITY_M = 20_000

# Approach
APPROACH_HEIGHT_M = 450
DESCENDING_MPS = -1.0
GLIDE_RATIO = 19
"""Metres forward for each metre down, at 3°."""
PRESSURE_ERROR_M = 150
LOST_HEIGHT_M = 75
"""A barometer that reads below the field is wrong, and the aircraft may be this high."""
ROLL_OUT_M = 1_500
AIM_RADIUS_M = 4_500
LOW_PASS_HEIGHT_M = 250
LOW_PASS_RADIUS_M = 5_500
"""So low and so near is an approach on any heading, as when circling to land."""
SILENCE_SECONDS = 90
SILENT_POLLS = 2
LEVEL_M = 45
"""An aircraft within this of its lowest point has not climbed."""

# Go-around
GO_AROUND_DESCENT_M = 120
GO_AROUND_REGAIN_M = 120
STRONG_CLIMB_MPS = 2.5
CLIMBING_MPS = 1.0
GO_AROUND_SECONDS = 180

# Hold
HOLD_RADIUS_M = 150_000
HOLD_TURN_DEG = 340
CIRCUIT_HEIGHT_M = 1_100
CIRCUIT_TURN_DEG = 500
"""Low and near the field, one full turn is only the way back to the runway."""
HOLD_WINDOW_SECONDS = 480
HOLD_DISPLACEMENT_M = 15_000
HOLD_HEIGHT_M = 600
HOLD_SPEED_MPS = 60
HOLD_CLIMB_M = 400
TURNING_DEG_A_SECOND = 0.5
HOLD_NEXT_TURN_DEG = 35
"""After a straight leg, a smaller turn is a vector and does not prolong the hold."""
HOLD_STRAIGHT_SECONDS = 180
HOLD_LEAVE_M = 35_000
TRAIL_STEP_SECONDS = 20
AMBIGUOUS_TURN_SECONDS = 40
"""In longer than this, an aircraft can turn so far that two tracks do not show which way."""
