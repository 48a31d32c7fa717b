package notices

import "nightjar/internal/i18n"

// Links that are open, though perhaps they should not be.
var (
	OutdatedLink    = i18n.New("The link to an earlier version is still open.", "旧版本的链接仍然可以打开。")
	RevokeOutdated  = i18n.New("Revoke the earlier link", "撤销旧版本的链接")
	RevokedOutdated = i18n.New("No earlier version of %s opens any more.", "%s 的旧版本均已无法打开。")

	NewestVersion = i18n.New("The newest, made %s.", "最新版本，生成于 %s。")
	OlderVersion  = i18n.New("An older one, made %s.", "较早版本，生成于 %s。")
	OpenVersion   = i18n.New("An older one, made %s. Its link is still open.", "较早版本，生成于 %s。其链接仍然可以打开。")
	RevokeVersion = i18n.New("Revoke link #%d", "撤销链接 #%d")

	StrandedLinks   = i18n.New("%d has no access, but links that are still open: %d.", "%d 已无访问权限，但仍有 %d 个链接可以打开。")
	RevokeStranded  = i18n.New("Revoke the links of %d", "撤销 %d 的链接")
	RevokedStranded = i18n.New("The links of %d no longer open.", "%d 的链接已全部失效。")
)
