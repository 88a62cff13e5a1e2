# The overlay in Simplified Chinese. Machine-translated, and not checked by a native speaker.

mods = 模组
mods-count = 第 { $first } 至 { $last } 个，共 { $count } 个
mods-none = 暂无
mods-drop = 把文件拖到这里即可安装。
mods-switch = 开关
mods-move-up = 上移
mods-move-down = 下移
mods-hold = 锁定版本
mods-release = 解除锁定
mods-held = 已锁定
kind-lua = Lua，沙盒内
kind-python = Python，完全权限
kind-sandboxed = Python，沙盒
kind-data = 无代码
state-loaded = 已加载
state-unloaded = 未加载
state-waiting = 等待中
state-failed = 出错
installed = 已安装 { $id }
installed-python = 已安装 { $id }：Python，完全权限
installed-but = 已安装 { $id }，但{ $state }：{ $problem }

settings = 设置
settings-title = 设置
settings-none = 没有带设置的模组。
settings-language = 语言
settings-volume = 音量
settings-keys = 按键
keys-press = 请按一个键…
keys-hint = 按 { $reset } 恢复为 { $default }。按 { $cancel } 取消。
keys-shared = { $id } 与 { $others } 使用同一个键
keys-use = 使用

presets = 预设
presets-title = 预设
presets-hint = 预设会记住启用了哪些模组，以及它们的顺序和设置。
presets-current = 使用中
presets-use = 使用
presets-save = 保存
presets-delete = 删除
presets-sure = 确定吗？

button-a = A
button-b = B
button-x = X
button-y = Y
button-lb = LB
button-rb = RB
button-back = Back
button-start = Start
button-up = 上
button-down = 下
button-left = 左
button-right = 右
hold-button = 按住 { $button }

console-hint = help 列出所有命令。Tab 补全，上方向键调出历史。
panel-broken = 此面板出错。按 F1 查看。

dialogue-back = 回退
dialogue-skip = 跳过
dialogue-next = 继续
dialogue-more = 更多
dialogue-more-choices = 还有 { $count } 项
hold-ctrl = 按住 Ctrl

store = 获取模组
store-title = 获取模组
store-search = 搜索
store-none = 没有匹配的模组。
store-install = 安装
store-update = 更新
store-update-all = 全部更新
store-remove = 移除
store-trust = 信任
    .question = { $id } 是 Python 模组，会像任何程序一样以你的全部权限运行。只有在信任其作者时才继续。
store-missing = 存档里还有这些模组：{ $ids }
store-fetch = 获取
store-yes = 继续
store-no = 取消
store-working = 处理中…
store-nothing = 没有需要更改的内容。
