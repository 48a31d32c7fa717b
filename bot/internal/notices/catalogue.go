package notices

import "nightjar/internal/i18n"

// Command is one that /help lists.
type Command struct {
	Name string
	Text i18n.Text
}

// Menu is what Telegram's command menu shows. /help adds the Further commands, and for the owner the Owners.
var (
	Menu = []Command{
		{"stop", i18n.New("Stop, and drop the queue", "停止并清空队列")},
		{"new", i18n.New("Start a new conversation", "开始新对话")},
		{"status", i18n.New("What is running or waiting", "查看正在处理和排队的消息")},
		{"sessions", i18n.New("Go back to a conversation", "回到以前的对话")},
		{"files", i18n.New("Uploads and reports", "上传的文件和报告")},
		{"help", i18n.New("What I can do", "查看用法")},
	}
	Further = []Command{
		{"explore", i18n.New("Search and browse this conversation's logs", "搜索和浏览当前对话的日志")},
		{"upload", i18n.New("Send a file over 20 MB", "上传超过 20 MB 的文件")},
		{"timezone", i18n.New("Set your time zone", "设置时区")},
		{"memory", i18n.New("What I remember", "查看我记住的内容")},
		{"schedules", i18n.New("Reminders and schedules", "提醒和定时任务")},
		{"model", i18n.New("Choose the model", "选择模型")},
		{"usage", i18n.New("Tokens and cost", "查看用量和费用")},
		{"runs", i18n.New("Recent runs", "最近的运行")},
		{"trace", i18n.New("What happened in a run", "查看一次运行的经过")},
		{"compact", i18n.New("Shorten this conversation", "压缩当前对话")},
		{"forget", i18n.New("Delete this conversation", "删除当前对话")},
	}
	Owners = []Command{
		{"alerts", i18n.New("Have alerts investigated here", "在这里接收并排查告警")},
		{"invite", i18n.New("Let someone in", "邀请他人使用")},
		{"allow", i18n.New("Let in the group where you send it", "在群里发送，允许该群使用")},
		{"people", i18n.New("See or remove who has access", "查看或移除使用者")},
		{"dashboard", i18n.New("Open the dashboard", "打开仪表盘")},
	}
)

// Help and access.
var (
	welcome = i18n.New(
		"I'm Nightjar. Ask me anything, or send a log and ask what broke: I read all of it, and answer with evidence and a report.",
		"我是 Nightjar。有问题尽管问，也可以发来日志问我哪里出了错：我会完整读完，给出证据和报告。")
	helpFoot = i18n.New(
		"Messages sent while I work wait their turn. Saying \"stop\" stops me too; in a group, say it to me.",
		"我工作时收到的消息会排队。直接说“停”也能让我停下；在群里请提及或回复我。")
	UnknownCommand = i18n.New("I don't know that command. /help lists the ones I do.", "没有这个命令。发送 /help 查看全部命令。")
	Paired         = i18n.New("You are now this bot's owner. Nobody else can use it until you /invite them.", "你现在是本机器人的所有者。其他人需要你用 /invite 邀请后才能使用。")
	Stranger       = i18n.New("This is a private bot. To get in, give its owner your Telegram id: %d", "这是私人机器人。如需使用，请把你的 Telegram ID 告诉所有者：%d")
	StrangeGroup   = i18n.New("I don't answer in this group yet. My owner can send /allow here. Its id is %d.", "我还不能在本群回答。所有者可在这里发送 /allow。本群 ID：%d")
	Invitation     = i18n.New("Send this link to the person. It works once, within a day:\n%s\nIf you know their id, /invite 12345 works too.", "把这个链接发给对方，一天内有效，只能用一次：\n%s\n如果知道对方的 ID，也可以发送 /invite 12345。")
	Joined         = i18n.New("%s (id %d) can now use this bot. /people takes that back.", "%s（%d）现在可以使用本机器人。可用 /people 撤销。")
	Invited        = i18n.New("The id %d can now use this bot. /people takes that back.", "ID %d 现在可以使用本机器人。可用 /people 撤销。")
	NotAnID        = i18n.New("That is not a Telegram id. Send /invite alone for a link.", "这不是 Telegram ID。单独发送 /invite 可获得邀请链接。")
	GroupAllowed   = i18n.New("Everyone in this group can now ask me: mention @%s, or reply to me.", "本群所有人现在都可以向我提问：提及 @%s，或回复我的消息。")
	People         = i18n.New("These can use this bot, besides you:", "除你之外，以下用户和群可以使用本机器人：")
	Nobody         = i18n.New("Only you can use this bot. /invite lets someone in.", "目前只有你可以使用。用 /invite 邀请他人。")
	InSettings     = i18n.New("• %d (in the settings)", "• %d（来自配置）")
	Removed        = i18n.New("Removed %d.", "已移除 %d。")
	OwnerOnly      = i18n.New("Only the bot's owner can do that.", "只有所有者可以这样做。")
	PrivateOnly    = i18n.New("Send me that in a private chat.", "请在私聊中发送这个命令。")
	GroupOnly      = i18n.New("Send that in the group.", "请在群里发送这个命令。")
	NotYours       = i18n.New("Only whoever asked, or the bot's owner, can do that.", "只有提问者或所有者可以这样做。")
	NoAccess       = i18n.New("You have no access to this bot.", "你没有使用权限。")
	Busy           = i18n.New("I'm working for someone else here. Wait for that, or have them /stop it.", "我正在处理其他人的消息。请等待，或请对方发送 /stop。")
	Stale          = i18n.New("That button no longer applies.", "这个按钮已失效。")
)

// Runs and the queue.
var (
	Idle         = i18n.New("Nothing is running.", "当前没有任务。")
	queued       = i18n.New("Queued, %d ahead. %s", "已排队，前面还有 %d 条。%s")
	QueueFlooded = i18n.New("I haven't taken that message, nor the %d before it: the queue is full. Send them again in a moment, or /stop to clear the queue.", "队列已满，这条消息和之前的 %d 条都没有收下。请稍后重发，或用 /stop 清空队列。")
	NotTaken     = i18n.New("I couldn't take that: %s.", "这条消息没能处理：%s。")
	QueueFull    = i18n.New("I haven't taken that message: the queue is full. Send it again in a moment, or /stop to clear the queue.", "队列已满，这条消息没有收下。请稍后重发，或用 /stop 清空队列。")
	noneQueued   = i18n.New("Nothing is queued.", "没有排队的消息。")
	someQueued   = i18n.New("Queued: %s.", "排队中：%s。")
	runID        = i18n.New("Run %s", "运行编号 %s")
	aboutTo      = i18n.New("About to start on %s.", "即将开始处理%s。")
	working      = i18n.New("Working on %s: %s (%s so far).", "正在处理%s：%s（已用 %s）。")
	justStarted  = i18n.New("Working on %s: %s.", "正在处理%s：%s。")
	thinking     = i18n.New("waiting for the model", "等待模型回复")
	receiving    = i18n.New("receiving %s", "正在接收 %s")
	running      = i18n.New("running %s", "正在运行 %s")
	awaiting     = i18n.New("%s is waiting for approval.", "%s正在等待批准。")
	stopped      = i18n.New("Stopped %s. Nothing was queued.", "已停止%s。没有排队的消息。")
	stoppedOwn   = i18n.New("Stopped %s. Other people's messages go on.", "已停止%s。其他人的消息继续处理。")
	dropped      = i18n.New("Stopped %s, and dropped %s from the queue:", "已停止%s，并丢弃排队的 %s：")
	andMore      = i18n.New("• and %d more", "• 另有 %d 条")
	TooLate      = i18n.New("Nothing is running: I had just finished with %s.", "当前没有任务：%s刚刚已经结束。")
	Cancelled    = i18n.New("Cancelled %s.", "已取消%s。")
	Steering     = i18n.New("I'll take %s into account at my next step.", "我会在下一步把%s考虑进去。")
	NotQueued    = i18n.New("That message is no longer queued.", "这条消息已不在队列中。")
	WrongFile    = i18n.New("If %s was the wrong file, I can delete it and all that came of it.", "如果 %s 发错了，我可以删除它以及由它得出的全部内容。")
	Withdrawn    = i18n.New("Deleted %s, and all that I made from it. Send the right file.", "已删除 %s 及由它得出的全部内容。请发送正确的文件。")
	KeptAsking   = i18n.New("I've kept your question, so the file needs no caption.", "你的问题已保留，发文件时不用再写一遍。")
	KeptInGroup  = i18n.New("I've kept your question, so just reply to this with the file.", "你的问题已保留，直接用文件回复这条消息即可。")
	OthersUsedIt = i18n.New("Others have asked things since, so only the bot's owner can do that.", "此后有其他人提问过，因此只有所有者可以撤回。")
	Reading      = i18n.New("Reading %s, %d%%", "正在读取 %s，%d%%")
	Using        = i18n.New("Running %s…", "正在运行 %s…")
	Thinking     = i18n.New("Thinking…", "思考中…")
	Heard        = i18n.New("I heard: “%s”", "语音内容：“%s”")
	StepLimit    = i18n.New("This answer is partial: I ran out of steps. Ask me to go on if you need more.", "回答不完整：步数已用完。需要的话可以让我继续。")
	Truncated    = i18n.New("This answer was cut short by the model's output limit. Ask me to go on for the rest.", "回答因模型的输出上限被截断。可以让我继续。")
	FoundPages   = i18n.New("The search found:", "搜索到的网页：")
	LongAnswer   = i18n.New("That is only the start. The whole answer is in the file.", "以上只是开头，完整回答见文件。")
	failed       = i18n.New("I couldn't finish: %s.", "没能完成：%s。")
	Unverified   = i18n.New(" (unverified)", "（未经核实）")
	doneSoFar    = i18n.New("Done before that:", "此前已完成：")
	engineOnly   = i18n.New("That is the log engine's summary. I can't say more, because %s.", "以上是日志引擎的摘要。无法进一步分析：%s。")
	scheduled    = i18n.New("Scheduled for now: %s", "定时任务已到时间：%s")
	Unreadable   = i18n.New("I haven't read that: I can read text, files, photos and voice notes.", "这条消息我没有读取：我只能读取文字、文件、图片和语音。")
	Deaf         = i18n.New("I haven't heard that: no transcriber is set up for voice notes. Please type it.", "这条语音我没有听：尚未配置语音转写。请改用文字。")
	tooBig       = i18n.New("I haven't read %s: it is %.1f MB, and Telegram lets bots download only 20 MB. Compress it (zip or gzip), or cut out the hours that matter, and send it again.", "%s 没有读取：它有 %.1f MB，而 Telegram 只允许机器人下载 20 MB。请压缩（zip 或 gzip）或截取相关时段后重发。")
	notReceived  = i18n.New("%s.", "%s。")
	blind        = i18n.New("I haven't looked at the picture: this model can't see images. The owner can set NIGHTJAR_VISION_MODEL.", "图片没有查看：当前模型不支持图像。所有者可以设置 NIGHTJAR_VISION_MODEL。")
)

// Approvals.
var (
	approval     = i18n.New("May I run %s? With no answer in %s, I won't.", "可以运行 %s 吗？%s 内没有答复则视为拒绝。")
	Approved     = i18n.New("Allowed %s, this once.", "已允许本次运行 %s。")
	Granted      = i18n.New("Allowed for the rest of this session: %s.", "已允许，本次对话中不再询问：%s。")
	Denied       = i18n.New("Denied %s.", "已拒绝运行 %s。")
	Unanswered   = i18n.New("Nobody answered in time, so I didn't run %s.", "没有及时得到答复，因此未运行 %s。")
	SeeArguments = i18n.New("The arguments are in this file.", "参数见下面的文件。")
)

// Sessions and files.
var (
	NewSession   = i18n.New("New conversation. /sessions has the earlier ones.", "已开始新对话。以前的对话见 /sessions。")
	Sessions     = i18n.New("Tap a conversation to continue it.", "点按一个对话即可继续。")
	NoSession    = i18n.New("There is no conversation here yet.", "这里还没有对话。")
	Continuing   = i18n.New("Continuing “%s”.", "继续对话“%s”。")
	AskForget    = i18n.New("Delete “%s”, with its history, its uploads and what I remembered from it? Reports that I delivered stay, unless you delete them too.", "删除对话“%s”及其历史、上传的文件和我从中记住的内容？已发出的报告会保留，除非你选择一并删除。")
	Forgot       = i18n.New("Deleted that conversation.", "对话已删除。")
	ReportsStay  = i18n.New("Its reports stay, under /files.", "报告仍保留在 /files。")
	FileGone     = i18n.New("That file has expired, or was deleted.", "该文件已过期或已删除。")
	Erased       = i18n.New("Deleted that conversation and its reports.", "对话及其报告已删除。")
	Kept         = i18n.New("Nothing was deleted.", "没有删除任何内容。")
	Compacted    = i18n.New("Done: I now carry a summary of this conversation in place of its messages.", "已压缩：之后我会用摘要代替之前的消息。")
	NoFiles      = i18n.New("There are no files here.", "这里没有文件。")
	Attachments  = i18n.New("You sent", "你发送的")
	Artifacts    = i18n.New("I made", "我生成的")
	keptUntil    = i18n.New("• %s, %s, until %s", "• %s，%s，保留至 %s")
	MoreFiles    = i18n.New("Older files: /files %d", "更早的文件：/files %d")
	Revoked      = i18n.New("The link to %s no longer opens. /files can make a new one.", "%s 的链接已失效。可在 /files 生成新链接。")
	link         = i18n.New("%s\n%s\nAnyone with this link can open it until %s.", "%s\n%s\n任何人都可以通过此链接打开，有效期至 %s。")
	report       = i18n.New("Report: %s", "报告：%s")
	file         = i18n.New("File: %s (%s)", "文件：%s（%s）")
	NotSent      = i18n.New("I made %s, but couldn't send it.", "已生成 %s，但发送失败。")
	HowToLink    = i18n.New("To get links in place of files, set NIGHTJAR_PUBLIC_URL to an address of this server that your phone can reach.", "如需用链接代替文件，请把 NIGHTJAR_PUBLIC_URL 设为手机能访问的本服务器地址。")
	UploadLink   = i18n.New("Upload up to %s here, within %d minutes (until %s):\n%s\nOr from a server:", "请在 %[2]d 分钟内（%[3]s 前）通过此链接上传，最大 %[1]s：\n%[4]s\n也可以从服务器上传：")
	NoUploadLink = i18n.New("Upload links need NIGHTJAR_PUBLIC_URL, which the owner sets. Until then, compress the file or cut it to 20 MB.", "上传链接需要所有者设置 NIGHTJAR_PUBLIC_URL。在此之前，请把文件压缩或截取到 20 MB 以内。")
	Uploaded     = i18n.New("Received %s (%s).", "已收到 %s（%s）。")
)

// Settings, memory, schedules and usage.
var (
	Zone          = i18n.New("Your time zone is %s, where it is now %s.", "你的时区是 %s，当前时间 %s。")
	HowToZone     = i18n.New("To change it, send a name like: /timezone Europe/Berlin", "如需更改，请发送：/timezone Asia/Shanghai")
	UnknownZone   = i18n.New("I don't know that time zone.", "无法识别这个时区。")
	Model         = i18n.New("The model here is %s.", "当前模型：%s。")
	NoModel       = i18n.New("No model is set up.", "尚未配置模型。")
	UnknownModel  = i18n.New("That is not one of the models that the owner has set up.", "这不是所有者配置的模型。")
	Remembered    = i18n.New("I'll remember: %s", "我会记住：%s")
	Memories      = i18n.New("What I remember in this chat:", "我在这里记住的内容：")
	NoMemories    = i18n.New("I remember nothing here. Say \"remember that…\", and I will.", "我还没有记住任何内容。对我说“记住……”即可。")
	Unlearned     = i18n.New("Forgotten: %s", "已忘记：%s")
	Corrected     = i18n.New("I'll remember: %s\nIn place of: %s", "我会记住：%s\n原来是：%s")
	FactRestored  = i18n.New("Undone. I remember: %s", "已撤销。我记得：%s")
	Rescheduled   = i18n.New("Changed to: %s\n\nIt was: %s", "已改为：%s\n\n原来是：%s")
	ScheduleBack  = i18n.New("Undone. It is again: %s", "已撤销，恢复为：%s")
	SchedulesFull = i18n.New("This chat has no room for another schedule. Cancel one in /schedules first.", "定时任务已满，请先在 /schedules 取消一个。")
	ScheduleSet   = i18n.New("Scheduled: %s", "已安排：%s")
	once          = i18n.New("%s\nOn %s (%s)", "%s\n时间：%s（%s）")
	recurring     = i18n.New("%s\nNext on %s (%s), then %s", "%s\n下次：%s（%s），之后%s")
	byCron        = i18n.New("by the cron rule “%s”", "按 cron 规则“%s”重复")
	daily         = i18n.New("every day", "每天重复")
	weekdays      = i18n.New("Monday to Friday", "周一至周五重复")
	weekly        = i18n.New("every week", "每周重复")
	monthly       = i18n.New("every month", "每月重复")
	hourly        = i18n.New("every hour", "每小时重复")
	NoSchedules   = i18n.New("Nothing is scheduled. Say \"remind me in 20 minutes…\" or \"every weekday at 9…\".", "没有定时任务。可以说“20 分钟后提醒我……”或“每个工作日 9 点……”。")
	Unscheduled   = i18n.New("Cancelled: %s", "已取消：%s")
	ScheduleMiss  = i18n.New("The queue is full, so I didn't run what was scheduled for now: %s", "队列已满，以下定时任务没有运行：%s")
	Today         = i18n.New("Today (UTC)", "今天（UTC）")
	LastDays      = i18n.New("Last %d days", "最近 %d 天")
	tokens        = i18n.New("%s: %s tokens in, %s out", "%s：输入 %s tokens，输出 %s")
	cost          = i18n.New("%s, costing %s", "%s，费用 %s")
	partlyPriced  = i18n.New("%s (%s tokens have no price)", "%s（其中 %s tokens 未设价格）")
	DailyCap      = i18n.New("Your daily cap is %s tokens.", "你的每日上限是 %s tokens。")
	instantLayout = i18n.New("Mon 2 Jan 2006, 15:04", "2006年1月2日 15:04")
)

// The labels of buttons.
var (
	SendNow       = i18n.New("Send now", "立即发送")
	Cancel        = i18n.New("Cancel", "取消")
	Withdraw      = i18n.New("Wrong file", "发错文件了")
	AskRest       = i18n.New("Ask “%s”", "提问“%s”")
	Retry         = i18n.New("Retry", "重试")
	ReadAs        = i18n.New("Read as %s", "按%s读取")
	ReadAgain     = i18n.New("The encoding of %s is now set to %s. Read it again, and answer my question again.", "%s 的编码已设为 %s。请重新读取，并再次回答我的问题。")
	Evidence      = i18n.New("Evidence", "查看证据")
	Allow         = i18n.New("Allow", "允许")
	AllowSession  = i18n.New("Allow for this session", "本次对话都允许")
	Deny          = i18n.New("Deny", "拒绝")
	Undo          = i18n.New("Undo", "撤销")
	Delete        = i18n.New("Delete", "删除")
	DeleteReports = i18n.New("Delete, with its reports", "连同报告一起删除")
	Keep          = i18n.New("Keep", "保留")
	Revoke        = i18n.New("Revoke link", "撤销链接")
	Remove        = i18n.New("Remove %s", "移除 %s")
	DeleteNumber  = i18n.New("Delete %d", "删除 %d")
	CancelNumber  = i18n.New("Cancel %d", "取消 %d")
)

// About the explorer.
var (
	Explore          = i18n.New("Explore the logs", "浏览日志")
	ExplorerLink     = i18n.New("Search and browse these logs here, until %s. Whoever has the link can read all of them, with secrets masked:\n%s", "可在 %s 之前通过此链接搜索和浏览这些日志。持有链接的人都能看到全部内容（敏感信息已遮盖）：\n%s")
	NothingToExplore = i18n.New("This conversation has no log to explore. Send one first.", "当前对话没有可浏览的日志，请先发送一个。")
	NoExplorer       = i18n.New("The explorer needs NIGHTJAR_PUBLIC_URL, which the owner sets. Until then, ask me to search.", "浏览日志需要所有者设置 NIGHTJAR_PUBLIC_URL。在此之前，可以让我来搜索。")
)
