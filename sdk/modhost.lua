---@meta
-- Written by `modhost sdk`, which overwrites any edit.

---@type Mod
mod = nil

--- The mod starts, on every load, reload and restore. It only registers.
---@type fun(mod: Mod)
awake = nil

--- The mod is being unloaded. What it registered is released for it afterwards.
---@type fun(mod: Mod)
destroy = nil

--- `mod.storage` is from an older version. Runs once, before `awake`.
---@type fun(mod: Mod, from_version: string)
migrate = nil

--- A game begins or, if one is going, `awake` has ended. Once for each run of the mod.
---@type fun(mod: Mod)
on_game_start = nil

--- Another mod has loaded.
---@type fun(mod: Mod, id: string)
on_mod_loaded = nil

--- Another mod has unloaded.
---@type fun(mod: Mod, id: string)
on_mod_unloaded = nil

--- The game is about to be saved.
---@type fun(mod: Mod)
on_save = nil

--- A tick of `dt` seconds of game time is ending.
---@type fun(mod: Mod, dt: number)
on_tick = nil

--- The hooks of a fight. `source` is `world.combat` or the enemy, whichever has the hook.
---@class CombatHooks
---@field awake? fun(controller: HookController<Combat>|HookController<Enemy>)
---@field destroy? fun(controller: HookController<Combat>|HookController<Enemy>)
---@field on_after_combat? async fun(source: Combat|Enemy, fight: Fight) # A fight is over. The enemy can be used until every hook is done. It may wait.
---@field on_before_combat? async fun(source: Combat|Enemy, fight: Fight) # A fight has been calculated, and no damage has been dealt yet. It may wait.

--- The hooks of `world.executor`.
---@class ExecutorHooks
---@field awake? fun(controller: HookController<Executor>)
---@field destroy? fun(controller: HookController<Executor>)
---@field on_after_execute? fun(executor: Executor, events: TriggerEvent[], results: any[]) # A trigger's bindings have run. `results` holds what each returned.
---@field on_before_execute? fun(executor: Executor, events: TriggerEvent[]) # A trigger's bindings are about to run. There is one event for each binding.

--- The hooks of the hero.
---@class HeroHooks
---@field awake? fun(controller: HookController<Hero>)
---@field destroy? fun(controller: HookController<Hero>)
---@field on_after_change_floor? async fun(hero: Hero, info: FloorChange) # The hero has arrived on `info.target`. It may wait.
---@field on_before_change_floor? async fun(hero: Hero, info: FloorChange) # The hero is about to leave for `info.target`. It may wait.
---@field on_set_floor? fun(hero: Hero, map: GameMap) # The hero moved to another map.
---@field on_set_pos? fun(hero: Hero, x: integer, y: integer) # The hero moved to another cell.
---@field on_update_attribute? fun(hero: Hero, name: string, value: integer) # `hp`, `atk`, `defence`, `shield` or `gold` changed.

--- The hooks of a layer.
---@class LayerHooks
---@field awake? fun(controller: LayerController)
---@field destroy? fun(controller: LayerController)
---@field on_close_door? async fun(layer: MapLayer, block: integer, x: integer, y: integer) # A door closes. `block` is set when every hook is done. It may wait.
---@field on_create_dynamic? fun(layer: MapLayer, tile: DynamicTile) # The layer has a new dynamic tile.
---@field on_delete_dynamic? async fun(layer: MapLayer, tile: DynamicTile) # A dynamic tile is being deleted. It can be used until every hook is done. It may wait.
---@field on_open_door? async fun(layer: MapLayer, x: integer, y: integer) # A door opens. Its block is cleared when every hook is done. It may wait.
---@field on_resize? fun(layer: MapLayer, width: integer, height: integer) # The layer changed its size.
---@field on_update_area? fun(layer: MapLayer, x: integer, y: integer, width: integer, height: integer) # A rectangle of blocks was set at once.
---@field on_update_block? fun(layer: MapLayer, block: integer, x: integer, y: integer) # One cell changed, and now has `block`.
---@field on_update_dynamic_position? fun(layer: MapLayer, tile: DynamicTile) # A dynamic tile moved to another cell.

--- The hooks of a map.
---@class MapHooks
---@field awake? fun(controller: HookController<GameMap>)
---@field destroy? fun(controller: HookController<GameMap>)
---@field on_change_background? fun(map: GameMap, block: integer) # The map's background block changed.
---@field on_resize_layer? fun(map: GameMap, layer: MapLayer, width: integer, height: integer) # One of the map's layers changed its size.
---@field on_update_layer? fun(map: GameMap, layers: MapLayer[]) # A layer was added or removed. `layers` are those that the map has now.

--- The hooks of a mover. `tile` is whoever moves: a dynamic tile, an enemy or the hero.
---@class MoverHooks
---@field awake? fun(controller: HookController<Mover>)
---@field destroy? fun(controller: HookController<Mover>)
---@field on_check_step? fun(mover: Mover, tile: Body, step: Step): boolean|nil # Return false to block the step. True only overrules other hooks: a wall still blocks.
---@field on_move_end? async fun(mover: Mover, tile: Body) # A move is over: finished, blocked or stopped. It may wait.
---@field on_move_start? async fun(mover: Mover, tile: Body) # A move begins. It may wait.
---@field on_step_end? async fun(mover: Mover, tile: Body, step: Step) # A step is over. It may wait.
---@field on_step_start? async fun(mover: Mover, tile: Body, step: Step) # A step begins. `tile` is still on the cell that it leaves. It may wait.

--- One step of a script. Creating it runs nothing.
---@class Action

do
--- The actions that scripts are made of, and the functions that create them.
---@class Actions
local class = {}

--- Run the branches in parallel until all are done.
---@param ... any
---@return Action
function class.all(...) end

--- Run the branches in parallel until one is done, and cancel the others.
---@param ... any
---@return Action
function class.any(...) end

--- Start a branch, without waiting for it.
---@param ... any
---@return Action
function class.fork(...) end

--- Continue at a label. Unless it is in the same branch, this cancels all branches.
---@param label string
---@return Action
function class.jump(label) end

--- Mark a place to jump to. A script resumes at the last one if an edit removes its place.
---@param name string
---@return Action
function class.label(name) end

--- Let the player choose. Each choice is a pair of its text and its actions.
---@param prompt (fun(): string)|string
---@param ... any
---@return Action
function class.menu(prompt, ...) end

---@class Actions.say
---@field speaker? string # Default: `""`.

--- Show a line until the player advances. `text` may be a function that returns it.
---@param text (fun(): string)|string
---@param speaker? string # Default: `""`.
---@return Action
---@overload fun(text: (fun(): string)|string, options: Actions.say): Action
function class.say(text, speaker) end

--- Wait for game time, or until the player skips.
---@param seconds number
---@return Action
function class.wait(seconds) end

---@class Actions.when
---@field otherwise? any

--- Call `condition` when the script gets here, and run `then` or `otherwise`.
---@param condition fun(): any
---@param then_ any
---@param otherwise? any
---@return Action
function class.when(condition, then_, otherwise) end
end

do
--- The hero reached another floor.
---@class AfterChangeFloor: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return AfterChangeFloor
function class:clone() end
end

do
--- A door opened or closed.
---@class AfterDoor: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return AfterDoor
function class:clone() end
end

do
--- The hero won a fight.
---@class AfterFight: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return AfterFight
function class:clone() end
end

--- Another mod's exports, looked up at each call, so it follows that mod's reloads.
---@class Api: { [string]: function }

do
--- The hero is about to change floor. Preventing it keeps the hero on this one.
---@class BeforeChangeFloor: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return BeforeChangeFloor
function class:clone() end
end

do
--- A door is about to open or close. Preventing it leaves the door as it is.
---@class BeforeDoor: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return BeforeDoor
function class:clone() end
end

do
--- A fight is about to begin. Preventing it cancels the fight.
---@class BeforeFight: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return BeforeFight
function class:clone() end
end

--- What a block number stands for.
---@class BlockInfo: Definition
---@field solid boolean # Read-only. Whether it stops movers.
---@field item string|nil # Read-only. The item that lies here, if this is an item's block.

do
--- The hero walked into a solid block. If this is prevented, there is no `touch` trigger.
---@class BlockTouched: Event
---@field block integer # Read-only. The topmost solid block on the cell.
---@field layer MapLayer # Read-only. The layer of `block`.
---@field map GameMap # Read-only. The hero's map.
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return BlockTouched
function class:clone() end
end

do
--- `world.blocks`, the registry of blocks. A name keeps its number for a whole playthrough.
---@class Blocks
---@field name string # Read-only. What `mod.registry` and a mod's `content/NAME.toml` call it.
---@field on_change Subscribers # Read-only. Its functions get the full name of whatever was defined, patched, aliased or removed.
local class = {}

---@class Blocks.define
---@field based_on? string
---@field solid? boolean
---@field sprite? Resource|string
---@field [string] any

--- Define a block and return its number.
---@param name string
---@param options? Blocks.define
---@return integer
function class:define(name, options) end

--- Return the number of the block with this name, or none if it is not defined.
---@param name string
---@return integer|nil
function class:get(name) end

--- Return the full names of all definitions, sorted.
---@return string[]
function class:names() end

---@class Blocks.patch
---@field changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@field [string] any

--- Change a definition, with new values or a function from the old values to new ones.
---
--- A key such as "resist.fire" changes one value inside a field. Patches apply in load order. One for `modid:name` waits while that mod is absent.
---@param id string
---@param changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@param options? Blocks.patch
---@return Registration
function class:patch(id, changes, options) end

---@class Blocks.append
---@field items? table<string, any>
---@field [string] any

--- Add items to the end of a definition's lists, given by field. This is a patch.
---@param id string
---@param items? table<string, any>
---@param options? Blocks.append
---@return Registration
function class:append(id, items, options) end

---@class Blocks.remove
---@field fields? table<string, any>
---@field [string] any

--- Take items out of a definition's lists, or keys out of its tables. This is a patch.
---
--- With only a name, remove the caller's own definition, and return whether it was there.
---@param name string
---@param fields? table<string, any>
---@param options? Blocks.remove
---@return Registration|boolean
function class:remove(name, fields, options) end

--- Rename one of the caller's names. Whatever holds the old name gets the new definition.
---@param old string
---@param new string
---@return Registration
function class:alias(old, new) end

--- Return who defined and patched each field of the definitions with this name.
---@param name string
---@return string
function class:why(name) end

--- Return the patches that overwrite each other, or whose target does not exist.
---@return string[]
function class:conflicts() end

--- Return the block for this item lying on the floor. The hero picks it up on entering.
---@param item string
---@return integer
function class:of_item(item) end

--- Return the block's full name, even while its mod is absent. The empty block's is "".
---@param block integer
---@return string
function class:name_of(block) end

--- Return the block's definition, or none for an empty cell or an absent mod's block.
---@param block integer|string
---@return BlockInfo|nil
function class:info(block) end

--- Return whether the block stops movers. An absent mod's block does not.
---@param block integer|string
---@return boolean
function class:is_solid(block) end

--- Return whether it stands for a block or item that is not defined now, and so is inert.
---@param block integer
---@return boolean
function class:is_placeholder(block) end
end

--- The input of specials: a copy of the fight's figures, and the terms of the formula.
---@class Blows: Sides
---@field opening integer # What the hero loses before the first turn.
---@field counter integer # What the hero loses with each strike of their own.
---@field blow integer # What the enemy deals in a turn. It follows the figures until it is set.

do
--- Something that stands on a cell and can move. In mid-step it is on the cell that it left.
---@class Body
---@field mover Mover # Read-only. Its mover, which has the step hooks.
---@field map GameMap|nil # Read-only. The map that it is on. Only the hero can be on none.
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
---@field facing "down"|"down_left"|"down_right"|"left"|"right"|"up"|"up_left"|"up_right"|string # The direction that `forward` goes in.
---@field solid boolean # Read-only. Whether it keeps others off its cell.
local class = {}

--- Put it on a cell at once, whatever is there. This is not a step, and runs no trigger.
---@param x integer
---@param y integer
function class:set_pos(x, y) end
end

--- A function of either language, bound to the owner that passed it.
---
--- It does nothing once that owner has unloaded. It may wait only with `waits`, and is then run with `start` or `run`. Turn `returns` off if nothing reads the result, and say how many arguments it is `given` if that is fixed: both make Lua faster. `adapt` wraps the function for callers whose arguments differ from its own.
---@class Callback: Registration

do
--- The mod that has called an export.
---@class CallingMod
---@field id string # Read-only. Its id.
local class = {}

--- Return one of that mod's files, to pass wherever a path is taken. It can be stored.
---@param path Resource|string
---@return Resource
function class:file(path) end

--- Run `fn` when that mod unloads, or when the result is cancelled.
---
--- It does not run if this mod has unloaded first.
---@param fn fun(): any
---@return Registration
function class:defer(fn) end
end

do
--- The drawing surface of a `draw` event. Positions are in cells, and may be fractions.
---@class Canvas
local class = {}

--- Draw one of the mod's images, one cell in size.
---@param path Resource|string
---@param x number
---@param y number
function class:sprite(path, x, y) end

---@class Canvas.text
---@field colour? string # Default: `"white"`.

--- Draw a short text, centred on a cell.
---@param text string
---@param x number
---@param y number
---@param colour? string # Default: `"white"`.
---@overload fun(self: Canvas, text: string, x: number, y: number, options: Canvas.text)
function class:text(text, x, y, colour) end

--- Tint a cell with a colour.
---@param x number
---@param y number
---@param colour string
function class:tint(x, y, colour) end
end

do
--- A client event for a click on a cell. Preventing it skips the walk there.
---@class CellClicked: Event
---@field x integer # Read-only.
---@field y integer # Read-only.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return CellClicked
function class:clone() end
end

--- A mark on a single cell.
---@class CellMark: Mark

do
--- `world.combat`, which runs fights. Its hooks fire for all, and an enemy's for its own.
---@class Combat
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
local class = {}

---@class Combat.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook CombatHooks
---@param options? Combat.add_hook
---@return HookController<Combat>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

---@class Combat.add_script
---@field priority? integer # Default: `0`.

--- Add an object with any of `calculate(fight)`, `before(fight)` and `after(fight)`.
---
--- Higher priorities go first. `calculate` changes `fight` and nothing else. The other two may wait, and false from `before` cancels the fight.
---@param script any
---@param priority? integer # Default: `0`.
---@return Registration
---@overload fun(self: Combat, script: any, options: Combat.add_script): Registration
function class:add_script(script, priority) end

--- Return what a fight would cost now. Specials and each `calculate` run, but no hook.
---@param enemy Enemy
---@return Fight
function class:preview(enemy) end

--- Fight to the end. A fight that cannot be won is not begun: see the result's `won`.
---
--- It waits until it is done.
---@async
---@param enemy Enemy
---@return Fight
function class:fight(enemy) end
end

--- The fields that every kind of content has.
---@class Definition
---@field name string # Read-only. The full name: `modid:name`, or the bare name for the game's own.
---@field sprite Resource|string|nil # Read-only. Its picture, among the files of the mod that set it.
---@field properties table<string, any> # Read-only. The other arguments of `define`. The world keeps them for the game and for other mods.

do
--- A slot for one function. Calling it returns that function's result, or none.
---@class Delegate
---@overload fun(...: any): any
local class = {}

--- Replace the function.
---@param fn function
---@return Registration
function class:bind(fn) end

--- Remove the function.
function class:unbind() end

--- Call the function, if there is one, and return its result.
---@param ... any
---@return any
function class:call(...) end
end

do
--- A client event, sent 20 times a second. What is drawn stays until the next one.
---@class Draw: Event
---@field canvas Canvas # Read-only.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return Draw
function class:clone() end
end

do
--- A block that can move, made by `layer.create_dynamic` or `layer.to_dynamic`.
---@class DynamicTile: PlacedBody
---@field layer MapLayer # Read-only. The layer that it was made on.
---@field block integer # Read-only. The block that it looks and blocks like.
---@field disposed boolean # Read-only. Whether the tile has been disposed. Lua can then use none of its other members.
local class = {}

--- Turn it back into a block where it stands, without waiting for the delete hooks.
function class:to_static() end
end

--- Something on a cell that blocks it or adds to its cost, such as a fire wall or a puddle.
---@class Effect: CellMark
---@field blocking boolean # Whether it blocks its cell.
---@field cost number # The steps that it adds to its cell.

do
--- An enemy. While its kind's mod is absent, it blocks nobody and cannot be fought.
---@class Enemy: PlacedBody, Living
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
---@field name string # Read-only. The full name of its kind.
---@field hp integer # Its kind's hp, until it is given its own.
---@field atk integer # Its kind's atk, until it is given its own.
---@field defence integer # Its kind's defence, until it is given its own.
---@field gold integer # Its kind's gold, until it is given its own.
---@field kind EnemyKind|nil # Read-only. Its definition, or none while that is absent.
---@field alive boolean # Read-only. Whether it is still on its map.
local class = {}

---@class Enemy.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook CombatHooks
---@param options? Enemy.add_hook
---@return HookController<Enemy>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

--- Remove it from the map without a fight. Calling this again does nothing.
function class:remove() end
end

--- A kind of enemy, with the figures that each enemy of that kind starts with.
---@class EnemyKind: Definition
---@field hp integer # Read-only. Hit points.
---@field atk integer # Read-only. Attack.
---@field defence integer # Read-only. Defence.
---@field gold integer # Read-only. The reward for beating one.
---@field specials table<string, table<string, any>> # Read-only. The settings of each special, by its full name.

do
--- `world.enemy_kinds`, the registry of enemy kinds.
---@class EnemyKinds
---@field name string # Read-only. What `mod.registry` and a mod's `content/NAME.toml` call it.
---@field on_change Subscribers # Read-only. Its functions get the full name of whatever was defined, patched, aliased or removed.
local class = {}

---@class EnemyKinds.define
---@field based_on? string
---@field hp? integer
---@field atk? integer
---@field defence? integer
---@field gold? integer
---@field sprite? Resource|string
---@field specials? string[]|table<string, any>
---@field [string] any

--- Define a kind of enemy. Existing enemies of that kind take the new figures.
---
--- It needs `hp`, `atk` and `defence`, unless it is `based_on` another kind.
---@param name string
---@param options? EnemyKinds.define
---@return EnemyKind|nil
function class:define(name, options) end

--- Return the definition with this name, or none.
---
--- A bare name means the caller's own, else the game's, else the only one.
---@param name string
---@return EnemyKind|nil
function class:get(name) end

--- Return the full names of all definitions, sorted.
---@return string[]
function class:names() end

---@class EnemyKinds.patch
---@field changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@field [string] any

--- Change a definition, with new values or a function from the old values to new ones.
---
--- A key such as "resist.fire" changes one value inside a field. Patches apply in load order. One for `modid:name` waits while that mod is absent.
---@param id string
---@param changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@param options? EnemyKinds.patch
---@return Registration
function class:patch(id, changes, options) end

---@class EnemyKinds.append
---@field items? table<string, any>
---@field [string] any

--- Add items to the end of a definition's lists, given by field. This is a patch.
---@param id string
---@param items? table<string, any>
---@param options? EnemyKinds.append
---@return Registration
function class:append(id, items, options) end

---@class EnemyKinds.remove
---@field fields? table<string, any>
---@field [string] any

--- Take items out of a definition's lists, or keys out of its tables. This is a patch.
---
--- With only a name, remove the caller's own definition, and return whether it was there.
---@param name string
---@param fields? table<string, any>
---@param options? EnemyKinds.remove
---@return Registration|boolean
function class:remove(name, fields, options) end

--- Rename one of the caller's names. Whatever holds the old name gets the new definition.
---@param old string
---@param new string
---@return Registration
function class:alias(old, new) end

--- Return who defined and patched each field of the definitions with this name.
---@param name string
---@return string
function class:why(name) end

--- Return the patches that overwrite each other, or whose target does not exist.
---@return string[]
function class:conflicts() end
end

do
--- The hero stepped onto a cell. Preventing it leaves the items there.
---@class Enter: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return Enter
function class:clone() end
end

do
--- An entity's hp has reached 0. If this is prevented, it survives with at least 1.
---@class EntityDead: Event
---@field entity Enemy|Hero # Read-only. The hero or an enemy.
---@field cause string # Read-only. The cause of the last damage.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return EntityDead
function class:clone() end
end

do
--- The hero or an enemy is about to gain hp.
---@class EntityHealed: Event
---@field entity Enemy|Hero # Read-only. The hero or an enemy.
---@field amount integer # The hp to gain.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return EntityHealed
function class:clone() end
end

do
--- The hero or an enemy is about to lose hp.
---@class EntityHurt: Event
---@field entity Enemy|Hero # Read-only. The hero or an enemy.
---@field amount integer # The hp to lose.
---@field cause string # In a fight, `hero` or the enemy's name.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return EntityHurt
function class:clone() end
end

do
--- The base of typed events: `class Burn(Event)` or `class Burn(Event, name="burn")`.
---
--- Events are matched by name, which is `modid:Class` unless the class sets one.
---@class Event
---@field prevented boolean # Read-only. Whether a listener has called `prevent`.
local class = {}

--- Change one field.
---@param key string
---@param value any
function class:set(key, value) end

--- Change several fields. If the event's type refuses one, none is changed.
---@param values table<string, any>
function class:update(values) end

--- Return a copy of the fields.
---@return table<string, any>
function class:to_dict() end

--- Return a copy that shares only game objects with this event.
---@return Event
function class:clone() end

--- Keep later listeners from running.
function class:stop() end

--- Ask the sender to skip its default action. Later listeners still run.
function class:prevent() end
end

do
--- The listeners for one event, which get it in turn.
---
--- Capture listeners run first, oldest first by load order. The others run newest first, or with `use_capture` oldest first too. In a `guarded` chain, a mod's error ends the dispatch.
---@class EventChain
local class = {}

---@class EventChain.on
---@field capture? boolean # Default: `false`.

--- Add a listener, which is called with the event.
---@param fn fun(arg1: any): any
---@param capture? boolean # Default: `false`.
---@return Registration
---@overload fun(self: EventChain, fn: (fun(arg1: any): any), options: EventChain.on): Registration
function class:on(fn, capture) end

--- Remove a listener that you added, and return whether it was there.
---@param fn fun(arg1: any): any
---@return boolean
function class:off(fn) end

---@class EventChain.emit
---@field event? any

--- Send an event, or a new one with these fields, and return it.
---@param event? any
---@return any
function class:emit(event) end
end

--- An event queue. What `writer` sends in one tick, `reader` returns throughout the next.
---@class EventQueue<T>
---@field writer EventWriter<any> # Read-only. The end that sends events.
---@field reader EventReader<any> # Read-only. The end that reads events.

do
--- The reading end of a queue. Reading returns copies and removes nothing.
---@class EventReader<T>: { [integer]: T }
local class = {}

--- Return whether nothing was sent in the last tick.
---@return boolean
function class:is_empty() end

--- Return the events that were sent in the last tick, in order.
---@return T[]
function class:to_list() end
end

do
--- Listeners by event name.
---@class EventTarget
local class = {}

--- Add a listener for `name`.
---@param name string
---@param fn function
---@return Registration
function class:on(name, fn) end

--- Remove a listener that you added, and return whether it was there.
---@param name string
---@param fn function
---@return boolean
function class:off(name, fn) end

---@class EventTarget.clear
---@field name? string

--- Remove all listeners, or all for one name.
---@param name? string
---@overload fun(self: EventTarget, options: EventTarget.clear)
function class:clear(name) end

--- Call the listeners for `name` in load order.
---@param name string
---@param ... any
function class:dispatch(name, ...) end
end

do
--- The sending end of a queue.
---@class EventWriter<T>
local class = {}

--- Send a copy of an event, or of its fields, to be read in the next tick.
---@param event T|table<string, any>
function class:send(event) end
end

do
--- Sends and listens for events. The game emits on its own channel, and mods on the custom.
---@class Events
local class = {}

---@class Events.on
---@field fn? fun(arg1: any): any
---@field capture? boolean # Default: `false`.
---@field custom? boolean # Default: `false`.

--- Listen for the game's event, or with `custom` for a mod's. A mod's type implies it.
---@param name_or_type string
---@param fn fun(arg1: any): any
---@param capture? boolean # Default: `false`.
---@param options? Events.on
---@return Registration
---@overload fun(self: Events, name_or_type: string, options: Events.on): Registration
---@overload fun(self: Events, name_or_type: string, fn: (fun(arg1: any): any), options: Events.on): Registration
---@overload fun(self: Events, name_or_type: "after_change_floor", fn: (fun(event: AfterChangeFloor): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "after_door", fn: (fun(event: AfterDoor): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "after_fight", fn: (fun(event: AfterFight): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "before_change_floor", fn: (fun(event: BeforeChangeFloor): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "before_door", fn: (fun(event: BeforeDoor): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "before_fight", fn: (fun(event: BeforeFight): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "block_touched", fn: (fun(event: BlockTouched): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "click", fn: (fun(event: CellClicked): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "draw", fn: (fun(event: Draw): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "enter", fn: (fun(event: Enter): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "entity_dead", fn: (fun(event: EntityDead): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "entity_healed", fn: (fun(event: EntityHealed): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "entity_hurt", fn: (fun(event: EntityHurt): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "floor_entered", fn: (fun(event: FloorEntered): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "item_picked_up", fn: (fun(event: ItemPickedUp): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "item_used", fn: (fun(event: ItemUsed): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "key", fn: (fun(event: KeyPressed): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "leave", fn: (fun(event: Leave): any), capture?: boolean, options?: Events.on): Registration
---@overload fun(self: Events, name_or_type: "touch", fn: (fun(event: Touch): any), capture?: boolean, options?: Events.on): Registration
function class:on(name_or_type, fn, capture, options) end

---@class Events.off
---@field fn? fun(arg1: any): any
---@field custom? boolean # Default: `false`.

--- Remove a listener that you added, and return whether it was there.
---@param name_or_type string
---@param fn fun(arg1: any): any
---@param options? Events.off
---@return boolean
---@overload fun(self: Events, name_or_type: string, options: Events.off): boolean
---@overload fun(self: Events, name_or_type: "after_change_floor", fn: (fun(event: AfterChangeFloor): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "after_door", fn: (fun(event: AfterDoor): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "after_fight", fn: (fun(event: AfterFight): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "before_change_floor", fn: (fun(event: BeforeChangeFloor): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "before_door", fn: (fun(event: BeforeDoor): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "before_fight", fn: (fun(event: BeforeFight): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "block_touched", fn: (fun(event: BlockTouched): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "click", fn: (fun(event: CellClicked): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "draw", fn: (fun(event: Draw): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "enter", fn: (fun(event: Enter): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "entity_dead", fn: (fun(event: EntityDead): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "entity_healed", fn: (fun(event: EntityHealed): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "entity_hurt", fn: (fun(event: EntityHurt): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "floor_entered", fn: (fun(event: FloorEntered): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "item_picked_up", fn: (fun(event: ItemPickedUp): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "item_used", fn: (fun(event: ItemUsed): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "key", fn: (fun(event: KeyPressed): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "leave", fn: (fun(event: Leave): any), options?: Events.off): boolean
---@overload fun(self: Events, name_or_type: "touch", fn: (fun(event: Touch): any), options?: Events.off): boolean
function class:off(name_or_type, fn, options) end

---@class Events.has
---@field custom? boolean # Default: `false`.

--- Return whether the event has any listener.
---@param name_or_type string
---@param options? Events.has
---@return boolean
function class:has(name_or_type, options) end

---@class Events.emit
---@field data? table<string, any>

--- Send an event to its listeners at once, and return it with their changes.
---@param name_or_event any
---@param data? table<string, any>
---@return any
function class:emit(name_or_event, data) end

---@class Events.chain
---@field custom? boolean # Default: `false`.

--- Return the event's `EventChain`.
---@param name_or_type string
---@param options? Events.chain
---@return EventChain
function class:chain(name_or_type, options) end

--- Return the queue of that name, which all mods share.
---@param name_or_type string
---@return EventQueue<any>
function class:queue(name_or_type) end

---@class Events.new_chain
---@field guarded? boolean # Default: `false`.
---@field use_capture? boolean # Default: `false`.

--- Return a new `EventChain`.
---@param options? Events.new_chain
---@return EventChain
function class:new_chain(options) end

--- Return a new `Signal`.
---@return Signal
function class:new_signal() end

--- Return a new `Delegate`.
---@return Delegate
function class:new_delegate() end

--- Return a new `EventTarget`.
---@return EventTarget
function class:new_target() end
end

do
--- `world.executor`, which runs what is bound to a cell or a block.
---@class Executor
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
local class = {}

---@class Executor.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook ExecutorHooks
---@param options? Executor.add_hook
---@return HookController<Executor>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

---@class Executor.bind
---@field cell_or_block? GameMap|Item|[GameMap|MapLayer|string, integer, integer]|[integer, integer]|integer|string|table<string, any>

--- On every such trigger, run `fn(event)`, which may wait, or start a script.
---
--- The target is a block, an item, `(map, x, y)`, `(x, y)` on any map, a whole map, or none for everything.
---@param cell_or_block? GameMap|Item|[GameMap|MapLayer|string, integer, integer]|[integer, integer]|integer|string|table<string, any>
---@param trigger "after_change_floor"|"after_door"|"after_fight"|"before_change_floor"|"before_door"|"before_fight"|"enter"|"leave"|"touch"|string
---@param fn_or_script Script|(fun(): any)|(fun(arg1: TriggerEvent): any)|string
---@return Registration
function class:bind(cell_or_block, trigger, fn_or_script) end
end

--- The functions of one of the game's modules that mods may call.
---@class ExposedModule: { [string]: function }

--- What a fight costs. Scripts and before-hooks may change its figures, `damage` and `gold`.
---@class Fight: Sides
---@field gold integer # The reward for winning.
---@field turns integer # Read-only. How many times the hero strikes. 0 if the enemy cannot be hurt.
---@field damage integer|nil # The hp that the hero loses, or none if the enemy cannot be hurt. It follows the figures until it is set.
---@field can_win boolean # Read-only. Whether the hero has more hp than the fight costs.
---@field won boolean # Read-only. Whether the enemy was defeated. Always false for a preview.

--- The figures of one side in a fight. Changing them affects only that fight.
---@class Figures
---@field hp integer # Hit points.
---@field atk integer # Attack.
---@field defence integer # Defence.
---@field shield integer # The amount taken off the damage. Only the hero's counts.

--- A change of floor, from the map `source` to the cell (`x`, `y`) of the map `target`.
---@class FloorChange
---@field source GameMap|nil # Read-only. The map that the hero leaves, or none on first arriving.
---@field target GameMap # Read-only. The map that the hero goes to.
---@field x integer # Read-only. The column of arrival.
---@field y integer # Read-only. The row of arrival.

do
--- The hero is about to arrive on the cell (`x`, `y`) of `map`.
---@class FloorEntered: Event
---@field map GameMap # Read-only. The map that the hero goes to.
---@field source GameMap|nil # Read-only. The map that the hero leaves, or none on first arriving.
---@field x integer # The column of arrival.
---@field y integer # The row of arrival.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return FloorEntered
function class:clone() end
end

do
--- A map, made by `world.add_map` or `world.load_map`.
---@class GameMap
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
---@field id string # Read-only. The name that `world.get_map` finds it by.
---@field width integer # Read-only. The width in cells.
---@field height integer # Read-only. The height in cells.
---@field background integer # Read-only. The block that is drawn under all layers.
---@field layers MapLayer[] # Read-only. Its layers, from the bottom up.
---@field objects MapObject[] # Read-only. The objects of its Tiled file.
---@field properties table<string, any> # Read-only. The map properties of its Tiled file, or those that `add_map` was given.
---@field obstacles Obstacles # Read-only. What blocks or slows a mover here.
---@field enemies Enemy[] # Read-only. Its enemies, oldest first.
local class = {}

---@class GameMap.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook MapHooks
---@param options? GameMap.add_hook
---@return HookController<GameMap>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

--- Return the custom properties of a Tiled layer of any kind, with those of its groups.
---@param name string
---@return table<string, any>
function class:get_layer_properties(name) end

--- Return whether a cell is on the map.
---@param x integer
---@param y integer
---@return boolean
function class:contains(x, y) end

--- Return the blocks on a cell with their layers, from the top down.
---@param x integer
---@param y integer
---@return [MapLayer, integer][]
function class:blocks_at(x, y) end

---@class GameMap.add_layer
---@field alias? string # Default: `""`.

--- Add an empty layer on top. Another layer may have the same alias.
---@param alias? string # Default: `""`.
---@return MapLayer
---@overload fun(self: GameMap, options: GameMap.add_layer): MapLayer
function class:add_layer(alias) end

--- Return the newest layer with this alias, or none.
---@param alias string
---@return MapLayer|nil
function class:get_layer(alias) end

--- Remove a layer with its tiles and hooks. Calling this again does nothing.
---@param layer MapLayer
function class:remove_layer(layer) end

--- Set the block that is drawn under all layers. It is never an obstacle.
---@param block integer|string
function class:set_background(block) end

--- Resize every layer. What no longer fits is dropped, but the hero is moved inside.
---@param width integer
---@param height integer
function class:resize(width, height) end

--- Put a new enemy on a cell.
---@param kind EnemyKind|string
---@param x integer
---@param y integer
---@return Enemy
function class:spawn_enemy(kind, x, y) end

--- Return whoever stands on a cell: the hero, enemies and dynamic tiles.
---@param x integer
---@param y integer
---@return Body[]
function class:occupants(x, y) end

--- Return the oldest enemy on a cell, or none. An absent mod's enemy does not count.
---@param x integer
---@param y integer
---@return Enemy|nil
function class:enemy_at(x, y) end

---@class GameMap.is_blocked
---@field mover? Mover

--- Return whether `mover` cannot step on a cell now. Someone in mid-step blocks it.
---@param x integer
---@param y integer
---@param mover? Mover
---@return boolean
---@overload fun(self: GameMap, x: integer, y: integer, options: GameMap.is_blocked): boolean
function class:is_blocked(x, y, mover) end

---@class GameMap.find_path
---@field diagonal? boolean # Default: `false`.
---@field mover? Mover
---@field window? [integer, integer]

--- Return the cheapest path, or none if there is no path or the goal is taken.
---
--- `window` is the width and height of a rectangle around the start that the path stays in.
---@param start [integer, integer]
---@param goal [integer, integer]
---@param diagonal? boolean # Default: `false`.
---@param mover? Mover
---@param window? [integer, integer]
---@return Path|nil
---@overload fun(self: GameMap, start: [integer, integer], goal: [integer, integer], options: GameMap.find_path): Path|nil
---@overload fun(self: GameMap, start: [integer, integer], goal: [integer, integer], diagonal?: boolean, options: GameMap.find_path): Path|nil
---@overload fun(self: GameMap, start: [integer, integer], goal: [integer, integer], diagonal?: boolean, mover?: Mover, options: GameMap.find_path): Path|nil
function class:find_path(start, goal, diagonal, mover, window) end
end

do
--- The player's character. Until it is put on a map, it walks on an empty plane.
---@class Hero: Living
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
---@field inventory Inventory # Read-only. What the hero carries.
---@field hp integer # The hero's hp, with its modifiers.
---@field atk integer # The hero's atk, with its modifiers.
---@field defence integer # The hero's defence, with its modifiers.
---@field shield integer # The hero's shield, with its modifiers.
---@field gold integer # The hero's gold, with its modifiers.
---@field alive boolean # Read-only. Whether it has any hp left. What death means is up to the game.
local class = {}

---@class Hero.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook HeroHooks
---@param options? Hero.add_hook
---@return HookController<Hero>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

---@class Hero.add_modifier
---@field flat? integer # Default: `0`.
---@field percent? number # Default: `0`.

--- Modify an attribute until that is cancelled. Flat bonuses apply before percentages.
---@param name string
---@param options? Hero.add_modifier
---@return Registration
function class:add_modifier(name, options) end

--- Put the hero on a map at once, with no floor-change hooks or triggers.
---@param map GameMap|string
---@param x integer
---@param y integer
function class:set_floor(map, x, y) end

--- Take the hero to a cell of a map, running the floor-change hooks and triggers.
---
--- It waits until it is done.
---@async
---@param map GameMap|string
---@param x integer
---@param y integer
function class:change_floor(map, x, y) end
end

do
--- The handle to a hook, which `add_hook` returns and passes to `awake` and `destroy`.
---
--- It refers to its object weakly, so a mod that keeps the controller keeps nothing else alive.
---@class HookController<T>: Registration
---@field target T # Read-only. The object that the hook is on or, from `hook_all`, the class.
local class = {}

--- Remove the hook and call its `destroy`. Calling this again does nothing.
function class:unload() end
end

do
--- The side panel's lines, the key bindings and the drawings. Each is removed with its mod.
---@class Hud
local class = {}

---@class Hud.add_line
---@field icon? Resource|string
---@field colour? string # Default: `"white"`.

--- Add a line to the side panel, as `mod.ui.add_line` does.
---@param fn fun(): any
---@param options? Hud.add_line
---@return Registration
function class:add_line(fn, options) end

---@class Hud.bind_key
---@field fn? fun(): any
---@field help? string # Default: `""`.
---@field id? string

--- Run `fn` when a key is pressed, as `mod.ui.bind_key` does.
---@param key string
---@param fn fun(): any
---@param help? string # Default: `""`.
---@param options? Hud.bind_key
---@return Registration
---@overload fun(self: Hud, key: string, options: Hud.bind_key): Registration
---@overload fun(self: Hud, key: string, fn: (fun(): any), options: Hud.bind_key): Registration
function class:bind_key(key, fn, help, options) end
end

do
--- The hero's items. They are counted by full name, so they survive their mod's absence.
---@class Inventory
local class = {}

---@class Inventory.add
---@field count? integer # Default: `1`.

--- Add some of an item, which must be defined.
---@param item Item|string
---@param count? integer # Default: `1`.
---@overload fun(self: Inventory, item: Item|string, options: Inventory.add)
function class:add(item, count) end

---@class Inventory.remove
---@field count? integer # Default: `1`.

--- Remove that many if the hero has enough, and return whether it did.
---@param item Item|string
---@param count? integer # Default: `1`.
---@return boolean
---@overload fun(self: Inventory, item: Item|string, options: Inventory.remove): boolean
function class:remove(item, count) end

--- Spend one of an item and run its `on_use`, if any. Return whether it was used.
---
--- It waits until it is done.
---@async
---@param item Item|string
---@return boolean
function class:use(item) end

--- Return how many of an item the hero has.
---@param item Item|string
---@return integer
function class:count(item) end

--- Return all counts by full name, sorted.
---@return table<string, integer>
function class:to_dict() end
end

--- Something that the hero can pick up.
---@class Item: Definition

do
--- The hero is about to take an item off the floor. If this is prevented, it stays there.
---@class ItemPickedUp: Event
---@field item Item # What the hero gets.
---@field map GameMap # Read-only. The map that it lies on.
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return ItemPickedUp
function class:clone() end
end

do
--- The hero is about to use an item from the inventory.
---@class ItemUsed: Event
---@field item Item # Read-only. What is used.
---@field consumed boolean # Whether it leaves the inventory.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return ItemUsed
function class:clone() end
end

do
--- `world.items`, the registry of items.
---@class Items
---@field name string # Read-only. What `mod.registry` and a mod's `content/NAME.toml` call it.
---@field on_change Subscribers # Read-only. Its functions get the full name of whatever was defined, patched, aliased or removed.
local class = {}

---@class Items.define
---@field based_on? string
---@field sprite? Resource|string
---@field modifiers? table<string, any>
---@field on_pickup? (fun(): any)|(fun(arg1: Hero): any)
---@field on_use? (fun(): any)|(fun(arg1: Hero): any)
---@field [string] any

--- Define an item. With `on_pickup(hero)` it is used up at once instead of carried.
---
--- `inventory.use` calls `on_use(hero)`. Both may wait. `modifiers`, such as `{"atk": 5, "defence": {"percent": 10}}`, apply for each one that is carried.
---@param name string
---@param options? Items.define
---@return Item|nil
function class:define(name, options) end

--- Return the definition with this name, or none.
---
--- A bare name means the caller's own, else the game's, else the only one.
---@param name string
---@return Item|nil
function class:get(name) end

--- Return the full names of all definitions, sorted.
---@return string[]
function class:names() end

---@class Items.patch
---@field changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@field [string] any

--- Change a definition, with new values or a function from the old values to new ones.
---
--- A key such as "resist.fire" changes one value inside a field. Patches apply in load order. One for `modid:name` waits while that mod is absent.
---@param id string
---@param changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@param options? Items.patch
---@return Registration
function class:patch(id, changes, options) end

---@class Items.append
---@field items? table<string, any>
---@field [string] any

--- Add items to the end of a definition's lists, given by field. This is a patch.
---@param id string
---@param items? table<string, any>
---@param options? Items.append
---@return Registration
function class:append(id, items, options) end

---@class Items.remove
---@field fields? table<string, any>
---@field [string] any

--- Take items out of a definition's lists, or keys out of its tables. This is a patch.
---
--- With only a name, remove the caller's own definition, and return whether it was there.
---@param name string
---@param fields? table<string, any>
---@param options? Items.remove
---@return Registration|boolean
function class:remove(name, fields, options) end

--- Rename one of the caller's names. Whatever holds the old name gets the new definition.
---@param old string
---@param new string
---@return Registration
function class:alias(old, new) end

--- Return who defined and patched each field of the definitions with this name.
---@param name string
---@return string
function class:why(name) end

--- Return the patches that overwrite each other, or whose target does not exist.
---@return string[]
function class:conflicts() end
end

--- A piece of start-up that began in play. It is saved, and runs again after each restart.
---
--- `cancel()` ends all that it has registered.
---@class Keep: Timer

do
--- A client event for a key press. Preventing it skips the key's binding or step.
---@class KeyPressed: Event
---@field key string # Read-only.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return KeyPressed
function class:clone() end
end

do
--- The controller of a hook on a layer.
---@class LayerController: Registration
---@field target any # Read-only. The object that the hook is on or, from `hook_all`, the class.
---@field layer MapLayer # Read-only. The layer that the hook is on.
local class = {}

--- Remove the hook and call its `destroy`. Calling this again does nothing.
function class:unload() end

--- Return a copy of the layer's blocks, as rows.
---@return integer[][]
function class:get_map_data() end
end

do
--- The hero stepped off a cell.
---@class Leave: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return Leave
function class:clone() end
end

--- What a script shows: a line or, if it has choices, a menu.
---@class Line
---@field text string # Read-only. What is said or, in a menu, the prompt.
---@field speaker string # Read-only. Who says it, or "" for no speaker.
---@field choices string[] # Read-only. A menu's choices, in the order that `choose` counts them from 1.

--- A set of objects, by identity and in a stable order, that `mod.each` can watch.
---@class LiveCollection<T>: { [integer]: T }

do
--- A body with hp. Assigning to `hp` sends no event.
---@class Living: Body
local class = {}

---@class Living.hurt
---@field cause? string # Default: `""`.

--- Reduce hp, at most to 0, as the listeners allow. Return the amount lost.
---@param amount integer
---@param cause? string # Default: `""`.
---@return integer
---@overload fun(self: Living, amount: integer, options: Living.hurt): integer
function class:hurt(amount, cause) end

--- Add hp, as the listeners allow. Return the amount gained.
---@param amount integer
---@return integer
function class:heal(amount) end
end

do
--- A layer of blocks, which are passed by number or by name. A removed layer stays empty.
---@class MapLayer
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
---@field map GameMap # Read-only. The map that it belongs to.
---@field alias string # Read-only. The name to look it up by. Several layers may have the same.
---@field width integer # Read-only. The width in cells.
---@field height integer # Read-only. The height in cells.
---@field tiles DynamicTile[] # Read-only. Its dynamic tiles, oldest first.
---@field visible boolean # Read-only. Whether Tiled shows it. A hidden layer's blocks still count.
---@field opacity number # Read-only. The opacity from 0 to 1, with that of its groups applied.
---@field properties table<string, any> # Read-only. Its custom properties in Tiled, with those of its groups.
local class = {}

---@class MapLayer.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook LayerHooks
---@param options? MapLayer.add_hook
---@return LayerController
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

--- Return the gid and flips of a cell's block, or none if the file has no tile for it.
---@param x integer
---@param y integer
---@return Tile|nil
function class:get_tile(x, y) end

--- Return the block on a cell. 0 is empty.
---@param x integer
---@param y integer
---@return integer
function class:get_block(x, y) end

--- Put a block on a cell. 0 clears it.
---@param block integer|string
---@param x integer
---@param y integer
function class:set_block(block, x, y) end

--- Return a copy of all its blocks, as rows.
---@return integer[][]
function class:get_map_data() end

--- Set a rectangle of blocks whose top left cell is (x, y). All of it must fit.
---@param x integer
---@param y integer
---@param rows ((integer|string)[])[]
function class:set_area(x, y, rows) end

--- Resize only this layer. Blocks and tiles that no longer fit are dropped.
---@param width integer
---@param height integer
function class:resize(width, height) end

--- Create a tile that can move. The cell's own block stays.
---@param block integer|string
---@param x integer
---@param y integer
---@return DynamicTile
function class:create_dynamic(block, x, y) end

--- Turn the block on a cell into a tile that can move.
---@param x integer
---@param y integer
---@return DynamicTile
function class:to_dynamic(x, y) end

--- Remove a tile once the delete hooks are done. Calling this again does nothing.
---
--- It waits until it is done.
---@async
---@param tile DynamicTile
function class:delete_dynamic(tile) end

--- Clear a cell after the door hooks. Return false if that was prevented.
---
--- It waits until it is done.
---@async
---@param x integer
---@param y integer
---@return boolean
function class:open_door(x, y) end

--- Put a block on a cell after the door hooks. Return false if that was prevented.
---
--- It waits until it is done.
---@async
---@param block integer|string
---@param x integer
---@param y integer
---@return boolean
function class:close_door(block, x, y) end
end

--- An object of a Tiled map. Its place and size are those of the cells that it lies on.
---@class MapObject
---@field id integer # Read-only. Tiled's number for it.
---@field name string # Read-only. Its name in Tiled, which may be empty.
---@field class_ string # Read-only. Its class in Tiled, formerly called its type.
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
---@field width integer # Read-only. The width in cells.
---@field height integer # Read-only. The height in cells.
---@field properties table<string, any> # Read-only. Its custom properties, with its template's.
---@field points [integer, integer][] # Read-only. The cell under each point of a polygon or polyline, in order.
---@field closed boolean # Read-only. Whether it is a polygon, whose last point joins its first.

do
--- A dynamic obstacle that has no body: a stall, an effect or a zone.
---@class Mark: Registration
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
local class = {}

--- Put it on another cell.
---@param x integer
---@param y integer
function class:set_pos(x, y) end

--- Remove it from the map. Calling this again does nothing.
function class:remove() end
end

do
--- A mod's interface to the host. Whatever it registers is removed when it unloads.
---@class Mod
---@field id string # Read-only. What other mods call it, and the prefix of the names that it defines.
---@field version string # Read-only. From its manifest or its file's name, or else "0".
---@field settings table # Read-only. The manifest's settings, with the player's values.
---@field events Events # Read-only. The rules' events.
---@field client_events Events # Read-only. The view's events: keys, clicks and drawing.
---@field services Services # Read-only. The services of the game and of mods.
---@field ui Ui # Read-only. Panels, key bindings and status lines.
---@field sound Sounds # Read-only. Sound effects and music.
---@field initialized Signal # Read-only. Emitted when the host's start-up is done.
---@field game Tower # Read-only. The object that the game passed to its host.
---@field storage table<any, any> # The mod's own table. It survives reload and unload, and is saved with the game.
---@field persistent table<any, any> # The mod's plain data for all games. A new game, a restore and an undo leave it alone.
---@field time number # Read-only. The game time in seconds.
---@field language string # Read-only. The player's language, such as "pt-BR".
---@field caller CallingMod|nil # Read-only. Inside an export, the mod that called it. Otherwise none.
---@field in_game boolean # Read-only. Whether a game is going, as opposed to a title screen.
---@field actions Actions # Read-only. For Lua: say, menu, wait, when, label, jump, all, any and fork.
local class = {}

--- Return the mod's own table for one game object. It is saved, and goes with the object.
---@param obj any
---@return table<any, any>
function class:data(obj) end

--- Name a class, a Lua metatable or a function for saves, and return it.
---
--- Stored instances keep their methods, and a saved timer finds its function after any edit.
---@generic T
---@param name string
---@param cls T
---@return T
function class:storable(name, cls) end

--- Write the log line `[id] text`.
---@param text any
function class:log(text) end

---@class Mod.t
---@field args? table<string, any>
---@field [string] any

--- Return a message from the mod's `locale` folder, in the player's language.
---@param key string
---@param args? table<string, any>
---@param options? Mod.t
---@return string
function class:t(key, args, options) end

--- Return what players call a definition, whichever mod made it.
---@param registry string
---@param name string
---@return string
function class:title_of(registry, name) end

--- Call `fn` for every member of a live collection, present and future.
---@generic T
---@param collection LiveCollection<T>
---@param fn fun(arg1: T): any
---@return Registration
function class:each(collection, fn) end

---@class Mod.hook_all
---@field hook? any
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.
---@field [string] function

--- Add a hook to every instance of a class, or to a module. Lua passes its name.
---@param cls string
---@param hook? any
---@param options? Mod.hook_all
---@return HookController<any>
function class:hook_all(cls, hook, options) end

--- Return the functions that the game offers from one of its modules.
---@param name string
---@return ExposedModule
function class:module(name) end

--- Run `fn` only once in a saved game, and return whether it ran now.
---
--- While no game is going, it is put off until one begins.
---@param key string
---@param fn fun(): any
---@return boolean
function class:once(key, fn) end

--- Return one of the game's registries, or one that a mod has made, by name.
---@param name string
---@return Registry<any>
function class:registry(name) end

--- Make a registry for other mods to fill. `defaults` is a table of its fields.
---@param name string
---@param defaults any
---@return Registry<any>
function class:new_registry(name, defaults) end

--- Wait for game time.
---
--- It waits until it is done.
---@async
---@param seconds number
function class:wait(seconds) end

---@class Mod.spawn
---@field transient? boolean # Default: `false`.

--- Run `fn` in the background, as soon as the running code is done. It may wait.
---@param fn fun(): any
---@param options? Mod.spawn
---@return Timer
function class:spawn(fn, options) end

---@class Mod.after
---@field fn? fun(): any
---@field transient? boolean # Default: `false`.

--- Run `fn` once, after `seconds` of game time, whatever saves and reloads lie between.
---@param seconds number
---@param fn fun(): any
---@param options? Mod.after
---@return Timer
---@overload fun(self: Mod, seconds: number, options: Mod.after): Timer
function class:after(seconds, fn, options) end

---@class Mod.every
---@field fn? fun(): any
---@field transient? boolean # Default: `false`.

--- Run `fn` every `seconds` of game time, at most once a tick and never overlapping.
---@param seconds number
---@param fn fun(): any
---@param options? Mod.every
---@return Timer
---@overload fun(self: Mod, seconds: number, options: Mod.every): Timer
function class:every(seconds, fn, options) end

---@class Mod.keep
---@field seconds? number
---@field tied_to? any

--- Run `fn` now, and again after each restart, so that what it registers lasts.
---
--- That ends with the result's `cancel`, after `seconds`, or when `tied_to` leaves the game.
---@param fn fun(): any
---@param seconds? number
---@param tied_to? any
---@return Keep
---@overload fun(self: Mod, fn: (fun(): any), options: Mod.keep): Keep
function class:keep(fn, seconds, tied_to) end

--- Run `fn`, and return its result. A restart may lose whatever it begins.
---@generic T
---@param fn fun(): T
---@return T
function class:transient(fn) end

--- Run `fn` when the mod unloads, or when the result is cancelled.
---@param fn fun(): any
---@return Registration
function class:defer(fn) end

---@class Mod.command
---@field help? string # Default: `""`.

--- Add a console command. `fn` takes the typed words, and what it returns is printed.
---@param name string
---@param fn function
---@param help? string # Default: `""`.
---@return Registration
---@overload fun(self: Mod, name: string, fn: function, options: Mod.command): Registration
function class:command(name, fn, help) end

--- Let other mods call `fn` as `mod.api(id).name(...)`.
---@param name string
---@param fn function
---@return Registration
function class:export(name, fn) end

--- Return another mod's exports, or none unless it is loaded in an accepted version.
---@param id string
---@return Api|nil
function class:api(id) end

--- Run `fn` every tick. In Python, its `EventReader`s and `EventWriter`s are filled in.
---@param fn function
---@return Registration
function class:system(fn) end

--- Define a script from a list of actions.
---@param name string
---@param actions any
---@return Script
function class:script(name, actions) end

--- Start a script without waiting for it. If it is already playing, return that run.
---@param name string
---@return ScriptRun
function class:play(name) end

---@class Mod.say
---@field speaker? string # Default: `""`.

--- Show a line, and wait until the player has gone past it.
---
--- It waits until it is done.
---@async
---@param text string
---@param speaker? string # Default: `""`.
---@overload async fun(self: Mod, text: string, options: Mod.say)
function class:say(text, speaker) end

--- Show a menu, and return the number of the player's choice, counted from 1.
---
--- It waits until it is done.
---@async
---@param prompt string
---@param choices string[]
---@return integer
function class:ask(prompt, choices) end

--- Return the text of one of the mod's own files.
---@param path Resource|string
---@return string
function class:read(path) end

--- Return the bytes of one of the mod's own files.
---@param path Resource|string
---@return string
function class:read_bytes(path) end

--- Unload this mod, once the running code is done.
function class:unload() end
end

do
--- Moves one body. Its moves run as the game, so a mod's failure cannot leave it stuck.
---@class Mover
---@field disposed boolean # Read-only. Whether the object has been disposed of. Lua can then use nothing else of it.
---@field tile Body # Read-only. The body that it moves.
---@field step_time number # Seconds of game time that one step lasts. Turning and teleporting take none.
---@field moving boolean # Read-only. Whether a move is in progress or queued.
---@field step Step|nil # Read-only. The step in progress, or none.
local class = {}

---@class Mover.add_hook
---@field tryfirst? boolean # Default: `false`.
---@field trylast? boolean # Default: `false`.

--- Add an object with `on_…` methods, a Lua table of functions, or functions by name.
---
--- A hook is not saved. To make one from play last, add it inside `mod.keep`.
---@param hook MoverHooks
---@param options? Mover.add_hook
---@return HookController<Mover>
function class:add_hook(hook, options) end

--- Remove that hook object, and return whether it was there.
---@param hook any
---@return boolean
function class:remove_hook(hook) end

--- Take the steps after any earlier moves, and return whether all were taken.
---
--- If this mover is waiting for the caller, as it does for its own hooks, the move is queued and the call returns none at once.
---
--- It waits until it is done.
---@async
---@param steps "backward"|"down"|"down_left"|"down_right"|"forward"|"left"|"right"|"up"|"up_left"|"up_right"|("backward"|"down"|"down_left"|"down_right"|"forward"|"left"|"right"|"up"|"up_left"|"up_right"|["face", "down"|"down_left"|"down_right"|"left"|"right"|"up"|"up_left"|"up_right"|string]|["teleport", integer, integer]|string|table<string, any>)[]|["face", "down"|"down_left"|"down_right"|"left"|"right"|"up"|"up_left"|"up_right"|string]|["teleport", integer, integer]|string|table<string, any>
---@return boolean|nil
function class:move(steps) end

---@class Mover.go_to
---@field diagonal? boolean # Default: `false`.
---@field window? [integer, integer]

--- Follow the cheapest path, replanning if it is blocked. Return whether it arrived.
---
--- It waits until it is done.
---@async
---@param x integer
---@param y integer
---@param diagonal? boolean # Default: `false`.
---@param window? [integer, integer]
---@return boolean|nil
---@overload async fun(self: Mover, x: integer, y: integer, options: Mover.go_to): boolean|nil
---@overload async fun(self: Mover, x: integer, y: integer, diagonal?: boolean, options: Mover.go_to): boolean|nil
function class:go_to(x, y, diagonal, window) end

--- Turn on the spot, as one move.
---
--- It waits until it is done.
---@async
---@param direction "down"|"down_left"|"down_right"|"left"|"right"|"up"|"up_left"|"up_right"|string
---@return boolean|nil
function class:face(direction) end

--- Jump to any free cell, as one move.
---
--- It waits until it is done.
---@async
---@param x integer
---@param y integer
---@return boolean|nil
function class:teleport(x, y) end

--- Let the current step finish, and drop the remaining steps and queued moves.
function class:stop() end
end

do
--- `map.obstacles`: solid blocks, whatever stands on the map, and the sources that mods add.
---@class Obstacles
---@field enabled boolean # Whether the dynamic layer counts. Blocks and sources always do.
---@field view_range integer|nil # If set, the dynamic layer holds only what is within this many cells of the hero.
---@field dirty boolean # Read-only. Whether the dynamic layer has changes that wait for a rebuild.
---@field rebuilds integer # Read-only. How often the dynamic layer has been rebuilt.
---@field stalls Stall[] # Read-only. The map's stalls, oldest first.
---@field effects Effect[] # Read-only. The map's effects, oldest first.
---@field zones Zone[] # Read-only. The map's zones, oldest first.
local class = {}

---@class Obstacles.cost
---@field mover? Mover

--- Return the steps that entering a cell costs `mover`: 1 if free, none if blocked.
---@param x integer
---@param y integer
---@param mover? Mover
---@return number|nil
---@overload fun(self: Obstacles, x: integer, y: integer, options: Obstacles.cost): number|nil
function class:cost(x, y, mover) end

---@class Obstacles.add_source
---@field area? [integer, integer, integer, integer]

--- Add a function of `(x, y, mover)`, or an object with such a method named `cost`.
---
--- It returns false to block the cell, a number of extra steps, or nothing. With `area`, which is `(x, y, width, height)`, it is asked about no other cells.
---@param source any
---@param options? Obstacles.add_source
---@return Source
function class:add_source(source, options) end

---@class Obstacles.add_stall
---@field y? integer
---@field open? boolean # Default: `true`.

--- Add a stall. One or two block their cell, and three or more turn it soft.
---@param x integer
---@param y integer
---@param options? Obstacles.add_stall
---@return Stall
---@overload fun(self: Obstacles, x: integer, options: Obstacles.add_stall): Stall
function class:add_stall(x, y, options) end

---@class Obstacles.add_effect
---@field y? integer
---@field blocking? boolean # Default: `false`.
---@field cost? number # Default: `0`.

--- Put an effect on a cell. It may block the cell, or add `cost` steps.
---@param x integer
---@param y integer
---@param options? Obstacles.add_effect
---@return Effect
---@overload fun(self: Obstacles, x: integer, options: Obstacles.add_effect): Effect
function class:add_effect(x, y, options) end

---@class Obstacles.add_zone
---@field y? integer
---@field width? integer
---@field height? integer
---@field soft? boolean # Default: `true`.

--- Add a rectangle in which every dynamic obstacle is soft.
---@param x integer
---@param y integer
---@param width integer
---@param height integer
---@param options? Obstacles.add_zone
---@return Zone
---@overload fun(self: Obstacles, x: integer, options: Obstacles.add_zone): Zone
---@overload fun(self: Obstacles, x: integer, y: integer, options: Obstacles.add_zone): Zone
---@overload fun(self: Obstacles, x: integer, y: integer, width: integer, options: Obstacles.add_zone): Zone
function class:add_zone(x, y, width, height, options) end
end

do
--- A panel that is always shown at its anchor, or else a window.
---@class Panel: Registration
---@field name string # Read-only. Its full name, `modid:name`.
---@field is_open boolean # Read-only. Whether it is shown.
local class = {}

--- Show the window, in front of the others.
function class:open() end

--- Hide the window.
function class:close() end

--- Open the window, or close it if it is open.
function class:toggle() end
end

--- A path over a map.
---@class Path
---@field cells [integer, integer][] # Read-only. Each `(x, y)`, from the start to the goal, both included.
---@field cost number # Read-only. The cost in steps.

--- A body that belongs to one map. Out of play it counts as removed, but is still saved.
---@class PlacedBody: Body

--- A sound or a piece of music. `cancel` stops it.
---@class Playback: Registration

do
--- Something that an owner registered. A subclass calls `hold` and overrides `release`.
---@class Registration
local class = {}

--- Remove this registration. Calling it again does nothing.
function class:cancel() end
end

do
--- Definitions of one kind, by name: `Registry("monster", Monster)`.
---
--- The class is any dataclass or pydantic model, and validates the fields. Defining a name again replaces it, as a reload does.
---
--- With `mirror`, the entries of the game's own dict are its definitions, and that dict follows what mods define and patch. `key` names the field that holds a definition's name.
---@class Registry<T>
---@field name string # Read-only. What `mod.registry` and a mod's `content/NAME.toml` call it.
---@field on_change Subscribers # Read-only. Its functions get the full name of whatever was defined, patched, aliased or removed.
local class = {}

---@class Registry.define
---@field fields? T|table<string, any>
---@field [string] any

--- Define something under a name, which gets the mod's id as its prefix, and return it.
---
--- With `based_on`, it has that definition's values under its own, and is none while that one is absent. Python may pass an instance of the class in place of the fields.
---@param id string
---@param fields? T|table<string, any>
---@param options? Registry.define
---@return T|nil
function class:define(id, fields, options) end

--- Return the definition with this name, or none.
---
--- A bare name means the caller's own, else the game's, else the only one.
---@param name string
---@return T|nil
function class:get(name) end

--- Return the full names of all definitions, sorted.
---@return string[]
function class:names() end

---@class Registry.patch
---@field changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@field [string] any

--- Change a definition, with new values or a function from the old values to new ones.
---
--- A key such as "resist.fire" changes one value inside a field. Patches apply in load order. One for `modid:name` waits while that mod is absent.
---@param id string
---@param changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@param options? Registry.patch
---@return Registration
function class:patch(id, changes, options) end

---@class Registry.append
---@field items? table<string, any>
---@field [string] any

--- Add items to the end of a definition's lists, given by field. This is a patch.
---@param id string
---@param items? table<string, any>
---@param options? Registry.append
---@return Registration
function class:append(id, items, options) end

---@class Registry.remove
---@field fields? table<string, any>
---@field [string] any

--- Take items out of a definition's lists, or keys out of its tables. This is a patch.
---
--- With only a name, remove the caller's own definition, and return whether it was there.
---@param name string
---@param fields? table<string, any>
---@param options? Registry.remove
---@return Registration|boolean
function class:remove(name, fields, options) end

--- Rename one of the caller's names. Whatever holds the old name gets the new definition.
---@param old string
---@param new string
---@return Registration
function class:alias(old, new) end

--- Return who defined and patched each field of the definitions with this name.
---@param name string
---@return string
function class:why(name) end

--- Return the patches that overwrite each other, or whose target does not exist.
---@return string[]
function class:conflicts() end
end

--- One file of a mod or of the game. Files that it refers to are found in the same tree.
---@class Resource

--- A registration whose handle can be stored.
---@class Restorable: Registration

do
--- A script, named `modid:name`. A bare name means the mod's own, or else the game's.
---@class Script: Registration
---@field name string # Read-only. Its full name, which `mod.play` takes from any mod.
local class = {}

--- Run it up to its first wait, and return the run. If it is playing, return that run.
---@return ScriptRun
function class:play() end
end

do
--- One run of a script, which belongs to the script's mod. `cancel()` ends it.
---@class ScriptRun: Registration
---@field name string # Read-only. The full name of its script.
---@field step_timeout number # How long, in game time, a fast-forward waits for a handler that ignores it.
---@field state "cancelled"|"ended"|"failed"|"line"|"menu"|"waiting" # Read-only. What it waits for, or how it ended.
---@field done boolean # Read-only. Whether its main line is over. A fork may still run.
---@field line Line|nil # Read-only. The line or menu to show. Of several in parallel branches, it is the first.
---@field refusal string|nil # Read-only. The newest message of a handler that refuses to be skipped, or none.
local class = {}

--- Move past the line that is shown, and return whether there was one. It is not a skip.
---@return boolean
function class:advance() end

--- Take the menu's choice `n`, counted from 1.
---@param n integer
function class:choose(n) end

---@class ScriptRun.skip
---@field forced? boolean # Default: `false`.

--- Ask every waiting action to finish. Lines and waits do; a handler decides for itself.
---@param forced? boolean # Default: `false`.
---@overload fun(self: ScriptRun, options: ScriptRun.skip)
function class:skip(forced) end

--- Skip until a "menu", the "end", or a handler that has "refused" or "stalled".
---
--- It waits until it is done.
---@async
---@return string
function class:fast_forward() end

--- Step back to the previous line or menu and restore the game. Return whether it could.
---@return boolean
function class:undo() end

--- Wait until it has ended, failed or been cancelled.
---
--- It waits until it is done.
---@async
function class:finished() end
end

do
--- Services by name. `data_of` returns an owner's data by service, which outlives them.
---@class Services
local class = {}

--- Register the service under `name`, load any data stored for it, and return it.
---@param name string
---@param service any
---@return any
function class:register(name, service) end

--- Return a service, or raise an error. `modid:name` is that mod's.
---
--- A bare name is the caller's own, else the game's, else the only one.
---@param name string
---@return any
function class:get(name) end

--- Return whether `get` would find a service.
---@param name string
---@return boolean
function class:has(name) end
end

--- The two sides of a fight, with their figures.
---@class Sides
---@field hero Hero # Read-only. The real hero. To change this fight, use `hero_figures`.
---@field enemy Enemy # Read-only. The real enemy. To change this fight, use `enemy_figures`.
---@field hero_figures Figures # Read-only. The hero's figures in this fight.
---@field enemy_figures Figures # Read-only. The enemy's figures in this fight.

do
--- Listeners that are all called, in load order, even after a mod's listener fails.
---@class Signal
local class = {}

--- Add a listener, which is called with the arguments of `emit`.
---@param fn function
---@return Registration
function class:on(fn) end

--- Remove a listener that you added, and return whether it was there.
---@param fn function
---@return boolean
function class:off(fn) end

--- Call the listeners.
---@param ... any
function class:emit(...) end
end

do
--- Sound effects and music. Each stops when its mod unloads.
---@class Sounds
local class = {}

---@class Sounds.play
---@field volume? number # Default: `1`.
---@field loop? boolean # Default: `false`.

--- Play one of the mod's WAV, OGG or MP3 files, at a volume from 0 to 1.
---@param path Resource|string
---@param volume? number # Default: `1`.
---@param loop? boolean # Default: `false`.
---@return Playback
---@overload fun(self: Sounds, path: Resource|string, options: Sounds.play): Playback
---@overload fun(self: Sounds, path: Resource|string, volume?: number, options: Sounds.play): Playback
function class:play(path, volume, loop) end

---@class Sounds.music
---@field volume? number # Default: `1`.

--- Replace the music, which repeats. When this ends, what another mod played returns.
---@param path Resource|string
---@param volume? number # Default: `1`.
---@return Playback
---@overload fun(self: Sounds, path: Resource|string, options: Sounds.music): Playback
function class:music(path, volume) end
end

--- An obstacle source, as `add_source` returns it. `cancel()` removes it.
---@class Source: Callback

--- A rule that changes the blows of a fight.
---@class Special: Definition

do
--- `world.specials`, the registry of specials.
---@class Specials
---@field name string # Read-only. What `mod.registry` and a mod's `content/NAME.toml` call it.
---@field on_change Subscribers # Read-only. Its functions get the full name of whatever was defined, patched, aliased or removed.
local class = {}

---@class Specials.define
---@field calculate? (fun(arg1: Blows): any)|(fun(arg1: Blows, arg2: any): any)
---@field based_on? string
---@field order? number
---@field settings? table<string, any>
---@field sprite? Resource|string
---@field [string] any

--- Define a special. `calculate(blows, settings)` changes `blows` and nothing else.
---
--- The classic nine have the orders 100 to 900, and the default is 1000. A kind's settings must be of the types of the defaults in `settings`, if there are any.
---@param name string
---@param calculate? (fun(arg1: Blows): any)|(fun(arg1: Blows, arg2: any): any)
---@param options? Specials.define
---@return Special|nil
---@overload fun(self: Specials, name: string, options: Specials.define): Special|nil
function class:define(name, calculate, options) end

--- Return the definition with this name, or none.
---
--- A bare name means the caller's own, else the game's, else the only one.
---@param name string
---@return Special|nil
function class:get(name) end

--- Return the full names of all definitions, sorted.
---@return string[]
function class:names() end

---@class Specials.patch
---@field changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@field [string] any

--- Change a definition, with new values or a function from the old values to new ones.
---
--- A key such as "resist.fire" changes one value inside a field. Patches apply in load order. One for `modid:name` waits while that mod is absent.
---@param id string
---@param changes? (fun(arg1: any): table<string, any>)|table<string, any>
---@param options? Specials.patch
---@return Registration
function class:patch(id, changes, options) end

---@class Specials.append
---@field items? table<string, any>
---@field [string] any

--- Add items to the end of a definition's lists, given by field. This is a patch.
---@param id string
---@param items? table<string, any>
---@param options? Specials.append
---@return Registration
function class:append(id, items, options) end

---@class Specials.remove
---@field fields? table<string, any>
---@field [string] any

--- Take items out of a definition's lists, or keys out of its tables. This is a patch.
---
--- With only a name, remove the caller's own definition, and return whether it was there.
---@param name string
---@param fields? table<string, any>
---@param options? Specials.remove
---@return Registration|boolean
function class:remove(name, fields, options) end

--- Rename one of the caller's names. Whatever holds the old name gets the new definition.
---@param old string
---@param new string
---@return Registration
function class:alias(old, new) end

--- Return who defined and patched each field of the definitions with this name.
---@param name string
---@return string
function class:why(name) end

--- Return the patches that overwrite each other, or whose target does not exist.
---@return string[]
function class:conflicts() end
end

--- A stall. An open one blocks its cell, but three or more turn the cell soft.
---@class Stall: CellMark
---@field open boolean # Whether it is open. A closed one is not an obstacle.

--- One step, from (`from_x`, `from_y`) to (`x`, `y`).
---@class Step
---@field kind "face"|"teleport"|"walk" # Read-only. The kind of step. Only a walk takes time.
---@field direction "down"|"down_left"|"down_right"|"left"|"right"|"up"|"up_left"|"up_right" # Read-only. The direction that it goes or turns in. Forward and backward are resolved to one.
---@field from_x integer # Read-only. The column that it starts on.
---@field from_y integer # Read-only. The row that it starts on.
---@field x integer # Read-only. The column that it ends on.
---@field y integer # Read-only. The row that it ends on.

--- The functions to call when something changes. Add one with `on_change(fn)` or `.add(fn)`.
---@class Subscribers
---@overload fun(holder_or_fn: any, fn?: (fun(arg1: string): any)): Registration

--- A cell as Tiled draws it. The diagonal flip, which swaps x and y, is applied first.
---@class Tile
---@field gid integer # Read-only. Its number among the file's tilesets, without the flips.
---@field flipped_horizontally boolean # Read-only. Whether left and right are swapped.
---@field flipped_vertically boolean # Read-only. Whether top and bottom are swapped.
---@field flipped_diagonally boolean # Read-only. Whether x and y are swapped.
---@field rotated_120 boolean # Read-only. Only on a hexagonal map.

--- A callback that runs now, later or repeatedly. `cancel()` also ends a run that is waiting.
---@class Timer: Restorable
---@field seconds_left number|nil # Read-only. The game time until it next runs or, for a keep, ends. None if no such time is set.

do
--- The hero walked into something solid. Preventing it cancels a fight.
---@class Touch: TriggerEvent
local class = {}

--- Return a copy that shares only game objects with this event.
---@return Touch
function class:clone() end
end

--- The sample game. All of its state is in the world and its services.
---@class Tower: World
---@field hud Hud # Read-only. The side panel and the key bindings.

do
--- The event passed to a trigger's listeners, and then to the functions bound to it.
---@class TriggerEvent: Event
---@field trigger string # Read-only. The trigger's name, such as `touch`.
---@field map GameMap # Read-only. The map that it happens on.
---@field x integer # Read-only. The column, from 0 at the left.
---@field y integer # Read-only. The row, from 0 at the top.
---@field layer MapLayer|nil # Read-only. The layer of `block`.
---@field block integer # Read-only. The door, or the block that the function is bound to, or else the cell's top block.
---@field enemy Enemy|nil # Read-only. The enemy that is touched or fought, if any.
local class = {}

--- Return a copy that shares only game objects with this event.
---@return TriggerEvent
function class:clone() end
end

do
--- Panels, key bindings and status lines. Each is removed with its mod.
---@class Ui: Widgets
local class = {}

---@class Ui.panel
---@field fn? fun(): any
---@field title? string # Default: `""`.
---@field key? string
---@field anchor? "bottom"|"bottom_left"|"bottom_right"|"left"|"right"|"top"|"top_left"|"top_right"

--- Add a panel, whose `fn` returns its widgets. With no `anchor`, it is a window.
---@param name string
---@param fn fun(): any
---@param options? Ui.panel
---@return Panel
---@overload fun(self: Ui, name: string, options: Ui.panel): Panel
function class:panel(name, fn, options) end

---@class Ui.add_line
---@field icon? Resource|string
---@field colour? string # Default: `"white"`.

--- Add a line of status. `fn` returns its text, or nothing to hide it.
---@param fn fun(): any
---@param options? Ui.add_line
---@return Registration
function class:add_line(fn, options) end

---@class Ui.bind_key
---@field fn? fun(): any
---@field help? string # Default: `""`.
---@field id? string

--- Run `fn` when a key is pressed. It may wait, and what it returns is shown.
---
--- The player moves the binding to another key by its `id`, which defaults to `key`.
---@param key string
---@param fn fun(): any
---@param help? string # Default: `""`.
---@param options? Ui.bind_key
---@return Registration
---@overload fun(self: Ui, key: string, options: Ui.bind_key): Registration
---@overload fun(self: Ui, key: string, fn: (fun(): any), options: Ui.bind_key): Registration
function class:bind_key(key, fn, help, options) end
end

do
--- What a panel is made of.
---@class Widgets
local class = {}

---@class Widgets.column
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field gap? number # Default: `6`.

--- Widgets from top to bottom. Nil, none and false among them are skipped.
---@param children any[]
---@param options? Widgets.column
---@return table
function class.column(children, options) end

---@class Widgets.row
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field gap? number # Default: `8`.

--- Widgets from left to right.
---@param children any[]
---@param options? Widgets.row
---@return table
function class.row(children, options) end

---@class Widgets.grid
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field columns? integer # Default: `4`.
---@field gap? number # Default: `6`.

--- Widgets in cells of one size, row by row.
---@param children any[]
---@param options? Widgets.grid
---@return table
function class.grid(children, options) end

---@class Widgets.scroll
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `200`.
---@field gap? number # Default: `6`.

--- A column that scrolls when it is taller than `height`.
---@param children any[]
---@param options? Widgets.scroll
---@return table
function class.scroll(children, options) end

---@class Widgets.text
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field style? "body"|"bold"|"small"|"title" # Default: `"body"`.

--- Text, which wraps and is never markup.
---@param text integer|number|string
---@param options? Widgets.text
---@return table
function class.text(text, options) end

---@class Widgets.image
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field registry? string # Default: `""`.

--- One of the mod's images. With `registry`, `path` names a definition and its sprite shows.
---@param path Resource|string
---@param options? Widgets.image
---@return table
function class.image(path, options) end

---@class Widgets.bar
---@field max? number # Default: `1`.
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field text? integer|number|string # Default: `""`.

--- A bar that is filled to `value` out of `max`.
---@param value number
---@param max? number # Default: `1`.
---@param options? Widgets.bar
---@return table
---@overload fun(value: number, options: Widgets.bar): table
function class.bar(value, max, options) end

---@class Widgets.button
---@field fn? function
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field id? string # Default: `""`.
---@field enabled? boolean # Default: `true`.

--- A button. `fn` may wait, and what it returns is shown.
---@param text integer|number|string
---@param fn? function
---@param options? Widgets.button
---@return table
---@overload fun(text: integer|number|string, options: Widgets.button): table
function class.button(text, fn, options) end

---@class Widgets.checkbox
---@field value? boolean # Default: `false`.
---@field fn? function
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field id? string # Default: `""`.
---@field enabled? boolean # Default: `true`.

--- A switch. `fn` is given true or false.
---@param text integer|number|string
---@param value? boolean # Default: `false`.
---@param fn? function
---@param options? Widgets.checkbox
---@return table
---@overload fun(text: integer|number|string, options: Widgets.checkbox): table
---@overload fun(text: integer|number|string, value?: boolean, options: Widgets.checkbox): table
function class.checkbox(text, value, fn, options) end

---@class Widgets.slider
---@field fn? function
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field id? string # Default: `""`.
---@field enabled? boolean # Default: `true`.
---@field min? number # Default: `0`.
---@field max? number # Default: `100`.
---@field step? number # Default: `1`.

--- A number from `min` to `max`, in multiples of `step` above `min`. `fn` is given it.
---@param value number
---@param fn? function
---@param options? Widgets.slider
---@return table
---@overload fun(value: number, options: Widgets.slider): table
function class.slider(value, fn, options) end

---@class Widgets.choice
---@field value? integer|number|string # Default: `""`.
---@field fn? function
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field id? string # Default: `""`.
---@field enabled? boolean # Default: `true`.

--- One of several texts. `fn` is given the one that is chosen.
---@param options (integer|number|string)[]
---@param value? integer|number|string # Default: `""`.
---@param fn? function
---@param options? Widgets.choice
---@return table
---@overload fun(options: (integer|number|string)[], options: Widgets.choice): table
---@overload fun(options: (integer|number|string)[], value?: integer|number|string, options: Widgets.choice): table
function class.choice(options, value, fn, options) end

---@class Widgets.input
---@field value? string # Default: `""`.
---@field fn? function
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field id? string # Default: `""`.
---@field enabled? boolean # Default: `true`.
---@field hint? integer|number|string # Default: `""`.

--- A line of text to edit. `fn` is given it when the player presses Enter or moves on.
---@param value? string # Default: `""`.
---@param fn? function
---@param options? Widgets.input
---@return table
---@overload fun(options: Widgets.input): table
---@overload fun(value?: string, options: Widgets.input): table
function class.input(value, fn, options) end

---@class Widgets.canvas
---@field tooltip? integer|number|string # Default: `""`.
---@field colour? integer[]|string # Default: `""`.
---@field background? integer[]|string # Default: `""`.
---@field width? number # Default: `100`.
---@field height? number # Default: `100`.

--- Shapes, drawn in order in the canvas's own pixels.
---@param children any[]
---@param options? Widgets.canvas
---@return table
function class.canvas(children, options) end

---@class Widgets.rect
---@field colour? integer[]|string # Default: `"white"`.

--- A filled rectangle on a canvas.
---@param x number
---@param y number
---@param width number
---@param height number
---@param colour? integer[]|string # Default: `"white"`.
---@return table
---@overload fun(x: number, y: number, width: number, height: number, options: Widgets.rect): table
function class.rect(x, y, width, height, colour) end

---@class Widgets.line
---@field colour? integer[]|string # Default: `"white"`.

--- A line on a canvas.
---@param x number
---@param y number
---@param x2 number
---@param y2 number
---@param colour? integer[]|string # Default: `"white"`.
---@return table
---@overload fun(x: number, y: number, x2: number, y2: number, options: Widgets.line): table
function class.line(x, y, x2, y2, colour) end

---@class Widgets.sprite
---@field x? number
---@field y? number
---@field width? number # Default: `0`.
---@field height? number # Default: `0`.
---@field registry? string # Default: `""`.

--- An image on a canvas, found as `image` finds it.
---@param path Resource|string
---@param x number
---@param y number
---@param width? number # Default: `0`.
---@param height? number # Default: `0`.
---@param options? Widgets.sprite
---@return table
---@overload fun(path: Resource|string, options: Widgets.sprite): table
---@overload fun(path: Resource|string, x: number, options: Widgets.sprite): table
---@overload fun(path: Resource|string, x: number, y: number, options: Widgets.sprite): table
---@overload fun(path: Resource|string, x: number, y: number, width?: number, options: Widgets.sprite): table
function class.sprite(path, x, y, width, height, options) end
end

do
--- A tile world. It also works without a host, and then nothing in it takes time.
---@class World
---@field blocks Blocks # Read-only. The registry of what a layer's cells can hold.
---@field items Items # Read-only. The registry of what the hero can pick up.
---@field enemy_kinds EnemyKinds # Read-only. The registry of what `map.spawn_enemy` can make.
---@field specials Specials # Read-only. The registry of rules that change an enemy's fights.
---@field maps LiveCollection<GameMap> # Read-only. Every map, for `mod.each`.
---@field layers LiveCollection<MapLayer> # Read-only. The layers of every map, for `mod.each`.
---@field tiles LiveCollection<DynamicTile> # Read-only. The dynamic tiles of every layer, for `mod.each`.
---@field enemies LiveCollection<Enemy> # Read-only. The enemies of every map, for `mod.each`.
---@field hero Hero # Read-only. The player's character. It is the same object for the world's life.
---@field combat Combat # Read-only. Previews and fights, with their scripts and hooks.
---@field executor Executor # Read-only. Runs what is bound to a cell or a block.
local class = {}

---@class World.add_map
---@field properties? table<string, any>

--- Add a map with no layers. `properties` are plain data, as those of a Tiled map are.
---@param id string
---@param width integer
---@param height integer
---@param properties? table<string, any>
---@return GameMap
function class:add_map(id, width, height, properties) end

---@class World.load_map
---@field id? string

--- Add the map of a Tiled file or, if it was loaded before, apply the file's changes.
---@param path Resource|string
---@param id? string
---@return GameMap
---@overload fun(self: World, path: Resource|string, options: World.load_map): GameMap
function class:load_map(path, id) end

--- Return the map with this id, or none.
---
--- `modid:id` is that mod's. A bare id is the caller's own, else the game's, else the only one.
---@param id string
---@return GameMap|nil
function class:get_map(id) end

--- Remove a map with its layers, enemies and hooks. The hero's map cannot be removed.
---@param map GameMap|string
function class:remove_map(map) end

--- Show the player a short line of text.
---@param text integer|number|string
function class:tip(text) end
end

do
--- A rectangle whose top left cell is (x, y).
---@class Zone: Mark
---@field soft boolean # Whether every dynamic obstacle in it is soft.
---@field width integer # Read-only. The width in cells.
---@field height integer # Read-only. The height in cells.
local class = {}

--- Change its size. It may extend past the map's edge.
---@param width integer
---@param height integer
function class:resize(width, height) end
end
