extends Node3D
## A world with a floor and a character, and what tests build on it.

var faults := PackedStringArray()
## By how much an answer may differ from the engine's.
var tolerance := 0.03
var world := GardarikiWorld.new()
var player: Node3D = GardarikiCharacter.new()
var ground: Node3D


func _ready() -> void:
	add_child(world)
	ground = add(StaticBody3D.new(), box(60, 1, 60), Vector3(0, -0.5, 0))
	if player is GardarikiCharacter:
		player.settings = GardarikiSettings.new()
	add_child(player)


## Puts a CharacterBody3D of the same size in the player's place.
func use_engines_body() -> void:
	player.free()
	player = CharacterBody3D.new()
	player.position.y = 0.004
	give_capsule(0.3, 1.8, 0.9)


## Gives the player this collision shape, and no other.
func give_capsule(radius: float, height: float, middle: float) -> CollisionShape3D:
	player.get_children().map(func(child: Node) -> void: child.free())
	var holder := CollisionShape3D.new()
	holder.shape = CapsuleShape3D.new()
	holder.shape.radius = radius
	holder.shape.height = height
	holder.position.y = middle
	player.add_child(holder)
	return holder


func box(x: float, y: float, z: float) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = Vector3(x, y, z)
	return shape


func add(body: CollisionObject3D, shape: Shape3D, at: Vector3) -> CollisionObject3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.position = at
	body.add_child(holder)
	add_child(body)
	return body


func ticks(count: int, each: Callable) -> void:
	for tick in count:
		await get_tree().physics_frame
		each.call()
	await get_tree().process_frame


## Moves the player as the usual script does, and gives its place.
func slide(count: int, level := Vector3.ZERO, each := Callable()) -> Vector3:
	for tick in count:
		await get_tree().physics_frame
		if each:
			each.call()
		player.velocity = level + Vector3.UP * (player.velocity.y - 20.0 / 60)
		player.move_and_slide()
	return player.global_position


func forward() -> void:
	player.walk(Vector2.UP)


func stand() -> void:
	player.walk(Vector2.ZERO)


## The height of what is solid under a point, or NAN.
func top_at(x: float, z: float) -> float:
	return world.intersect_ray(Vector3(x, 50, z), Vector3(x, -50, z)).get("position", Vector3.ONE * NAN).y


func near(what: String, got: float, wanted: float, within := 0.02) -> void:
	check("%s is %f, not %f" % [what, got, wanted], absf(got - wanted) <= within)


func check(what: String, holds: bool) -> void:
	if not holds:
		faults.append("[%s]" % what)
