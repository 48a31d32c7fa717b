package diagnose

// Ground is why a line is suspected, or why less so.
type Ground string

// The grounds in what a line says.
const (
	Announced    Ground = "announced"     // "error:", or the name of an exception
	FailureWords Ground = "failure_words" // "could not", "denied"
	DoubtWords   Ground = "doubt_words"   // "expected", "missing"
	GraveWords   Ground = "grave_words"   // "out of memory", "deadlock"
	Located      Ground = "located"       // "main.go:14:"
	OnlyWarns    Ground = "only_warns"
)

// The grounds in where a job's line stands.
const (
	FailedTest      Ground = "failed_test"
	FirstFailedTest Ground = "first_failed_test"
	InFailedTest    Ground = "in_failed_test"
	InFailingStep   Ground = "in_failing_step"
	NearExit        Ground = "near_exit"
	LastWords       Ground = "last_words"
	OpensTrouble    Ground = "opens_trouble"
	Echo            Ground = "echo"
	StackFrame      Ground = "stack_frame"
	Repeated        Ground = "repeated"
	Beside          Ground = "beside"
	Outlived        Ground = "outlived"
	AfterExit       Ground = "after_exit"
)

// The grounds in how a service's events are spread.
const (
	FatalLevel    Ground = "fatal_level"
	ErrorLevel    Ground = "error_level"
	WarningLevel  Ground = "warning_level"
	OnlyInfo      Ground = "only_info"
	OnlyStatus    Ground = "only_status"
	Overshadowed  Ground = "overshadowed"
	HasTrace      Ground = "has_trace"
	Many          Ground = "many"
	Prominent     Ground = "prominent"
	Surge         Ground = "surge"
	Persistent    Ground = "persistent"
	Ongoing       Ground = "ongoing"
	EndsLog       Ground = "ends_log"
	FirstToFail   Ground = "first_to_fail"
	Named         Ground = "named"
	FellSilent    Ground = "fell_silent"
	CameBack      Ground = "came_back"
	StoppedBefore Ground = "stopped_before"
	NewBefore     Ground = "new_before"
	ChangeBefore  Ground = "change_before"
	CloseBefore   Ground = "close_before"
	Mute          Ground = "mute"
	BlamesOther   Ground = "blames_other"
	FollowsOther  Ground = "follows_other"
	StartUp       Ground = "start_up"
	Everyday      Ground = "everyday"
	SameSource    Ground = "same_source"
	Shared        Ground = "shared"
)

// weights has what each ground adds to a suspect's score.
var weights = map[Ground]int{
	Announced:    16,
	FailureWords: 14,
	DoubtWords:   8,
	GraveWords:   18,
	Located:      12,
	OnlyWarns:    -14,

	FailedTest:      38,
	FirstFailedTest: 12,
	InFailedTest:    50,
	InFailingStep:   25,
	NearExit:        25,
	LastWords:       6,
	OpensTrouble:    10,
	Echo:            -25,
	StackFrame:      -20,
	Repeated:        -16,
	Beside:          -10,
	Outlived:        -25,
	AfterExit:       -20,

	FatalLevel:    36,
	ErrorLevel:    26,
	WarningLevel:  12,
	OnlyInfo:      -14,
	OnlyStatus:    -12,
	Overshadowed:  -30,
	HasTrace:      8,
	Many:          20,
	Prominent:     12,
	Surge:         24,
	Persistent:    10,
	Ongoing:       6,
	EndsLog:       30,
	FirstToFail:   26,
	Named:         28,
	FellSilent:    60,
	CameBack:      60,
	StoppedBefore: 50,
	NewBefore:     20,
	ChangeBefore:  40,
	CloseBefore:   24,
	Mute:          24,
	BlamesOther:   -8,
	FollowsOther:  -10,
	StartUp:       -30,
	Everyday:      -22,
	SameSource:    -16,
	Shared:        -24,
}

// The scores at which a suspect counts.
const (
	// worthListing is the least of one that is shown.
	worthListing = 30
	// doubtful is the least that makes a service's verdict unclear, and convincing the least that makes it a failure.
	doubtful   = 40
	convincing = 55
)
