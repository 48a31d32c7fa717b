package notices

// Command is one that /help lists.
type Command struct {
	Name string
	Text Text
}

// Menu is what Telegram's command menu shows. /help adds the Further commands, and for the owner the Owners.
var (
	Menu = []Command{
		{"stop", Text{"Stop, and drop the queue", "停止并清空队列"}},
		{"new", Text{"Start a new conversation", "开始新对话"}},
		{"status", Text{"What is running or waiting", "查看正在处理和排队的消息"}},
		{"sessions", Text{"Go back to a conversation", "回到以前的对话"}},
		{"files", Text{"Uploads and reports", "上传的文件和报告"}},
		{"help", Text{"What I can do", "查看用法"}},
	}
	Further = []Command{
		{"upload", Text{"Send a file over 20 MB", "上传超过 20 MB 的文件"}},
		{"timezone", Text{"Set your time zone", "设置时区"}},
		{"memory", Text{"What I remember", "查看我记住的内容"}},
		{"schedules", Text{"Reminders and schedules", "提醒和定时任务"}},
		{"model", Text{"Choose the model", "选择模型"}},
		{"usage", Text{"Tokens and cost", "查看用量和费用"}},
		{"runs", Text{"Recent runs", "最近的运行"}},
		{"trace", Text{"What happened in a run", "查看一次运行的经过"}},
		{"compact", Text{"Shorten this conversation", "压缩当前对话"}},
		{"forget", Text{"Delete this conversation", "删除当前对话"}},
	}
	Owners = []Command{
		{"invite", Text{"Let someone in", "邀请他人使用"}},
		{"allow", Text{"Let in the group where you send it", "在群里发送，允许该群使用"}},
		{"people", Text{"See or remove who has access", "查看或移除使用者"}},
		{"dashboard", Text{"Open the dashboard", "打开仪表盘"}},
	}
)

// Help and access.
var (
	welcome = Text{
		"I'm Nightjar. Ask me anything, or send a log and ask what broke: I read all of it, and answer with evidence and a report.",
		"我是 Nightjar。有问题尽管问，也可以发来日志问我哪里出了错：我会完整读完，给出证据和报告。"}
	helpFoot = Text{
		"Messages sent while I work wait their turn. Saying \"stop\" stops me too; in a group, say it to me.",
		"我工作时收到的消息会排队。直接说“停”也能让我停下；在群里请提及或回复我。"}
	UnknownCommand = Text{"I don't know that command. /help lists the ones I do.", "没有这个命令。发送 /help 查看全部命令。"}
	Paired         = Text{"You are now this bot's owner. Nobody else can use it until you /invite them.", "你现在是本机器人的所有者。其他人需要你用 /invite 邀请后才能使用。"}
	Stranger       = Text{"This is a private bot. To get in, give its owner your Telegram id: %d", "这是私人机器人。如需使用，请把你的 Telegram ID 告诉所有者：%d"}
	StrangeGroup   = Text{"I don't answer in this group yet. My owner can send /allow here. Its id is %d.", "我还不能在本群回答。所有者可在这里发送 /allow。本群 ID：%d"}
	Invitation     = Text{"Send this link to the person. It works once, within a day:\n%s\nIf you know their id, /invite 12345 works too.", "把这个链接发给对方，一天内有效，只能用一次：\n%s\n如果知道对方的 ID，也可以发送 /invite 12345。"}
	Joined         = Text{"%s (id %d) can now use this bot. /people takes that back.", "%s（%d）现在可以使用本机器人。可用 /people 撤销。"}
	Invited        = Text{"The id %d can now use this bot. /people takes that back.", "ID %d 现在可以使用本机器人。可用 /people 撤销。"}
	NotAnID        = Text{"That is not a Telegram id. Send /invite alone for a link.", "这不是 Telegram ID。单独发送 /invite 可获得邀请链接。"}
	GroupAllowed   = Text{"Everyone in this group can now ask me: mention @%s, or reply to me.", "本群所有人现在都可以向我提问：提及 @%s，或回复我的消息。"}
	People         = Text{"These can use this bot, besides you:", "除你之外，以下用户和群可以使用本机器人："}
	Nobody         = Text{"Only you can use this bot. /invite lets someone in.", "目前只有你可以使用。用 /invite 邀请他人。"}
	InSettings     = Text{"• %d (in the settings)", "• %d（来自配置）"}
	Removed        = Text{"Removed %d.", "已移除 %d。"}
	OwnerOnly      = Text{"Only the bot's owner can do that.", "只有所有者可以这样做。"}
	PrivateOnly    = Text{"Send me that in a private chat.", "请在私聊中发送这个命令。"}
	GroupOnly      = Text{"Send that in the group.", "请在群里发送这个命令。"}
	NotYours       = Text{"Only whoever asked, or the bot's owner, can do that.", "只有提问者或所有者可以这样做。"}
	NoAccess       = Text{"You have no access to this bot.", "你没有使用权限。"}
	Busy           = Text{"I'm working for someone else here. Wait for that, or have them /stop it.", "我正在处理其他人的消息。请等待，或请对方发送 /stop。"}
	Stale          = Text{"That button no longer applies.", "这个按钮已失效。"}
)

// Runs and the queue.
var (
	Idle         = Text{"Nothing is running.", "当前没有任务。"}
	queued       = Text{"Queued, %d ahead. %s", "已排队，前面还有 %d 条。%s"}
	QueueFull    = Text{"I haven't taken that message: the queue is full. Send it again in a moment, or /stop to clear the queue.", "队列已满，这条消息没有收下。请稍后重发，或用 /stop 清空队列。"}
	noneQueued   = Text{"Nothing is queued.", "没有排队的消息。"}
	someQueued   = Text{"Queued: %s.", "排队中：%s。"}
	oneMessage   = Text{"%d message", "%d 条消息"}
	messages     = Text{"%d messages", "%d 条消息"}
	runID        = Text{"Run %s", "运行编号 %s"}
	aboutTo      = Text{"About to start on %s.", "即将开始处理%s。"}
	working      = Text{"Working on %s: %s (%s so far).", "正在处理%s：%s（已用 %s）。"}
	thinking     = Text{"waiting for the model", "等待模型回复"}
	receiving    = Text{"receiving %s", "正在接收 %s"}
	running      = Text{"running %s", "正在运行 %s"}
	awaiting     = Text{"%s is waiting for approval.", "%s正在等待批准。"}
	stopped      = Text{"Stopped %s. Nothing was queued.", "已停止%s。没有排队的消息。"}
	stoppedOwn   = Text{"Stopped %s. Other people's messages go on.", "已停止%s。其他人的消息继续处理。"}
	dropped      = Text{"Stopped %s, and dropped %s from the queue:", "已停止%s，并丢弃排队的 %s："}
	andMore      = Text{"• and %d more", "• 另有 %d 条"}
	TooLate      = Text{"Nothing is running: I had just finished with %s.", "当前没有任务：%s刚刚已经结束。"}
	Cancelled    = Text{"Cancelled %s.", "已取消%s。"}
	Steering     = Text{"I'll take %s into account at my next step.", "我会在下一步把%s考虑进去。"}
	NotQueued    = Text{"That message is no longer queued.", "这条消息已不在队列中。"}
	WrongFile    = Text{"If %s was the wrong file, I can delete it and all that came of it.", "如果 %s 发错了，我可以删除它以及由它得出的全部内容。"}
	Withdrawn    = Text{"Deleted %s, and all that I made from it. Send the right file.", "已删除 %s 及由它得出的全部内容。请发送正确的文件。"}
	KeptAsking   = Text{"I've kept your question, so the file needs no caption.", "你的问题已保留，发文件时不用再写一遍。"}
	KeptInGroup  = Text{"I've kept your question, so just reply to this with the file.", "你的问题已保留，直接用文件回复这条消息即可。"}
	OthersUsedIt = Text{"Others have asked things since, so only the bot's owner can do that.", "此后有其他人提问过，因此只有所有者可以撤回。"}
	Reading      = Text{"Reading %s, %d%%", "正在读取 %s，%d%%"}
	Using        = Text{"Running %s…", "正在运行 %s…"}
	Thinking     = Text{"Thinking…", "思考中…"}
	Heard        = Text{"I heard: “%s”", "语音内容：“%s”"}
	StepLimit    = Text{"This answer is partial: I ran out of steps. Ask me to go on if you need more.", "回答不完整：步数已用完。需要的话可以让我继续。"}
	Truncated    = Text{"This answer was cut short by the model's output limit. Ask me to go on for the rest.", "回答因模型的输出上限被截断。可以让我继续。"}
	LongAnswer   = Text{"That is only the start. The whole answer is in the file.", "以上只是开头，完整回答见文件。"}
	failed       = Text{"I couldn't finish: %s.", "没能完成：%s。"}
	doneSoFar    = Text{"Done before that:%s", "此前已完成：%s"}
	engineOnly   = Text{"That is the log engine's summary. I can't say more, because %s.", "以上是日志引擎的摘要。无法进一步分析：%s。"}
	scheduled    = Text{"Scheduled for now: %s", "定时任务已到时间：%s"}
	Unreadable   = Text{"I haven't read that: I can read text, files, photos and voice notes.", "这条消息我没有读取：我只能读取文字、文件、图片和语音。"}
	Deaf         = Text{"I haven't heard that: no transcriber is set up for voice notes. Please type it.", "这条语音我没有听：尚未配置语音转写。请改用文字。"}
	tooBig       = Text{"I haven't read %s: it is %.1f MB, and Telegram lets bots download only 20 MB. Compress it (zip or gzip), or cut out the hours that matter, and send it again.", "%s 没有读取：它有 %.1f MB，而 Telegram 只允许机器人下载 20 MB。请压缩（zip 或 gzip）或截取相关时段后重发。"}
	notReceived  = Text{"%s.", "文件没有读取：%s。"}
	blind        = Text{"I haven't looked at the picture: this model can't see images. The owner can set NIGHTJAR_VISION_MODEL.", "图片没有查看：当前模型不支持图像。所有者可以设置 NIGHTJAR_VISION_MODEL。"}
)

// Approvals.
var (
	approval     = Text{"May I run %s? With no answer in %s, I won't.", "可以运行 %s 吗？%s 内没有答复则视为拒绝。"}
	Approved     = Text{"Allowed %s, this once.", "已允许本次运行 %s。"}
	Granted      = Text{"Allowed for the rest of this session: %s.", "已允许，本次对话中不再询问：%s。"}
	Denied       = Text{"Denied %s.", "已拒绝运行 %s。"}
	Unanswered   = Text{"Nobody answered in time, so I didn't run %s.", "没有及时得到答复，因此未运行 %s。"}
	SeeArguments = Text{"The arguments are in this file.", "参数见下面的文件。"}
)

// Sessions and files.
var (
	NewSession   = Text{"New conversation. /sessions has the earlier ones.", "已开始新对话。以前的对话见 /sessions。"}
	Sessions     = Text{"Tap a conversation to continue it.", "点按一个对话即可继续。"}
	NoSession    = Text{"There is no conversation here yet.", "这里还没有对话。"}
	Continuing   = Text{"Continuing “%s”.", "继续对话“%s”。"}
	AskForget    = Text{"Delete “%s”, with its history, its uploads and what I remembered from it? Reports that I delivered stay, unless you delete them too.", "删除对话“%s”及其历史、上传的文件和我从中记住的内容？已发出的报告会保留，除非你选择一并删除。"}
	Forgot       = Text{"Deleted that conversation.", "对话已删除。"}
	ReportsStay  = Text{"Its reports stay, under /files.", "报告仍保留在 /files。"}
	FileGone     = Text{"That file has expired, or was deleted.", "该文件已过期或已删除。"}
	Erased       = Text{"Deleted that conversation and its reports.", "对话及其报告已删除。"}
	Kept         = Text{"Nothing was deleted.", "没有删除任何内容。"}
	Compacted    = Text{"Done: I now carry a summary of this conversation in place of its messages.", "已压缩：之后我会用摘要代替之前的消息。"}
	NoFiles      = Text{"There are no files here.", "这里没有文件。"}
	Attachments  = Text{"You sent", "你发送的"}
	Artifacts    = Text{"I made", "我生成的"}
	keptUntil    = Text{"• %s, %s, until %s", "• %s，%s，保留至 %s"}
	MoreFiles    = Text{"Older files: /files %d", "更早的文件：/files %d"}
	Revoked      = Text{"The link to %s no longer opens. /files can make a new one.", "%s 的链接已失效。可在 /files 生成新链接。"}
	link         = Text{"%s\n%s\nAnyone with this link can open it until %s.", "%s\n%s\n任何人都可以通过此链接打开，有效期至 %s。"}
	report       = Text{"Report: %s", "报告：%s"}
	file         = Text{"File: %s (%s)", "文件：%s（%s）"}
	NotSent      = Text{"I made %s, but couldn't send it.", "已生成 %s，但发送失败。"}
	HowToLink    = Text{"To get links in place of files, set NIGHTJAR_PUBLIC_URL to an address of this server that your phone can reach.", "如需用链接代替文件，请把 NIGHTJAR_PUBLIC_URL 设为手机能访问的本服务器地址。"}
	UploadLink   = Text{"Upload up to %s here, within %d minutes:\n%s\nOr from a server:", "请在 %[2]d 分钟内通过此链接上传，最大 %[1]s：\n%[3]s\n也可以从服务器上传："}
	NoUploadLink = Text{"Upload links need NIGHTJAR_PUBLIC_URL, which the owner sets. Until then, compress the file or cut it to 20 MB.", "上传链接需要所有者设置 NIGHTJAR_PUBLIC_URL。在此之前，请把文件压缩或截取到 20 MB 以内。"}
	Uploaded     = Text{"Received %s (%s).", "已收到 %s（%s）。"}
)

// Settings, memory, schedules and usage.
var (
	Zone          = Text{"Your time zone is %s, where it is now %s.", "你的时区是 %s，当前时间 %s。"}
	HowToZone     = Text{"To change it, send a name like: /timezone Europe/Berlin", "如需更改，请发送：/timezone Asia/Shanghai"}
	UnknownZone   = Text{"I don't know that time zone.", "无法识别这个时区。"}
	Model         = Text{"The model here is %s.", "当前模型：%s。"}
	NoModel       = Text{"No model is set up.", "尚未配置模型。"}
	UnknownModel  = Text{"That is not one of the models that the owner has set up.", "这不是所有者配置的模型。"}
	Remembered    = Text{"I'll remember: %s", "我会记住：%s"}
	Memories      = Text{"What I remember in this chat:", "我在这里记住的内容："}
	NoMemories    = Text{"I remember nothing here. Say \"remember that…\", and I will.", "我还没有记住任何内容。对我说“记住……”即可。"}
	Unlearned     = Text{"Forgotten: %s", "已忘记：%s"}
	ScheduleSet   = Text{"Scheduled: %s", "已安排：%s"}
	once          = Text{"%s\nOn %s (%s)", "%s\n时间：%s（%s）"}
	recurring     = Text{"%s\nNext on %s (%s), then %s", "%s\n下次：%s（%s），之后%s"}
	byCron        = Text{"by the cron rule “%s”", "按 cron 规则“%s”重复"}
	daily         = Text{"every day", "每天重复"}
	weekdays      = Text{"Monday to Friday", "周一至周五重复"}
	weekly        = Text{"every week", "每周重复"}
	monthly       = Text{"every month", "每月重复"}
	hourly        = Text{"every hour", "每小时重复"}
	NoSchedules   = Text{"Nothing is scheduled. Say \"remind me in 20 minutes…\" or \"every weekday at 9…\".", "没有定时任务。可以说“20 分钟后提醒我……”或“每个工作日 9 点……”。"}
	Unscheduled   = Text{"Cancelled: %s", "已取消：%s"}
	ScheduleMiss  = Text{"The queue is full, so I didn't run what was scheduled for now: %s", "队列已满，以下定时任务没有运行：%s"}
	Today         = Text{"Today (UTC)", "今天（UTC）"}
	LastDays      = Text{"Last %d days", "最近 %d 天"}
	tokens        = Text{"%s: %s tokens in, %s out", "%s：输入 %s tokens，输出 %s"}
	cost          = Text{"%s, costing %s", "%s，费用 %s"}
	partlyPriced  = Text{"%s (%s tokens have no price)", "%s（其中 %s tokens 未设价格）"}
	DailyCap      = Text{"Your daily cap is %s tokens.", "你的每日上限是 %s tokens。"}
	dayLayout     = Text{"2 Jan 2006", "2006年1月2日"}
	instantLayout = Text{"Mon 2 Jan 2006, 15:04", "2006年1月2日 15:04"}
)

// The labels of buttons.
var (
	SendNow       = Text{"Send now", "立即发送"}
	Cancel        = Text{"Cancel", "取消"}
	Withdraw      = Text{"Wrong file", "发错文件了"}
	AskRest       = Text{"Ask “%s”", "提问“%s”"}
	Retry         = Text{"Retry", "重试"}
	Evidence      = Text{"Evidence", "查看证据"}
	Allow         = Text{"Allow", "允许"}
	AllowSession  = Text{"Allow for this session", "本次对话都允许"}
	Deny          = Text{"Deny", "拒绝"}
	Undo          = Text{"Undo", "撤销"}
	Delete        = Text{"Delete", "删除"}
	DeleteReports = Text{"Delete, with its reports", "连同报告一起删除"}
	Keep          = Text{"Keep", "保留"}
	Revoke        = Text{"Revoke link", "撤销链接"}
	Remove        = Text{"Remove %s", "移除 %s"}
	DeleteNumber  = Text{"Delete %d", "删除 %d"}
	CancelNumber  = Text{"Cancel %d", "取消 %d"}
)
