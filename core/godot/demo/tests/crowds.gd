extends "res://tests/level.gd"
## Many characters at once, and the one clock that they share.


## Rows of characters before a wall across z = 0, which has a doorway of 1 m.
func _crowd(count: int) -> Array:
	player.position = Vector3(20, 0, 20)
	for side: int in [-1, 1]:
		add(StaticBody3D.new(), box(20, 3, 0.4), Vector3(side * 10.5, 1.5, 0))
	var crowd := []
	for index in count:
		var one := GardarikiCharacter.new()
		one.position = Vector3(index % 7 * 0.9 - 2.7, 0, 2 + floori(index / 7.0) * 0.9)
		add_child(one)
		crowd.append(one)
	return crowd


## Each goes for a point just beyond the doorway, and from there straight on. Gives how many are left before it.
func _press(crowd: Array, count: int, walks: bool) -> int:
	var is_before := func(one: Node3D) -> bool: return one.position.z > -0.4
	for tick in count:
		await get_tree().physics_frame
		for one: GardarikiCharacter in crowd.filter(func(one: Node3D) -> bool: return one.position.z > -25):
			var way := Vector3.FORWARD - one.position if is_before.call(one) else Vector3.FORWARD
			if walks:
				one.look(rad_to_deg(atan2(-way.x, -way.z)), 0)
				one.walk(Vector2.UP)
			else:
				one.velocity = Vector3(way.x, 0, way.z).normalized() * 5 + Vector3.DOWN
				one.move_and_slide()
		if not crowd.any(is_before):
			break
	return crowd.filter(is_before).size()


func test_a_crowd_walks_through_a_doorway() -> void:
	near("those left", await _press(_crowd(14), 600, true), 0)


func test_a_crowd_slides_through_a_doorway() -> void:
	near("those left", await _press(_crowd(14), 600, false), 0)


func test_one_whose_script_has_stopped_is_not_shouldered() -> void:
	var crowd := _crowd(9)
	player.position = Vector3(0.19, 0, 0)
	await slide(1, Vector3.FORWARD * 0.01)
	var place := player.position
	near("those left", await _press(crowd, 120, true), 9)
	near("its shift", player.position.distance_to(place), 0, 0.001)


func test_a_rider_is_carried_while_others_are_paused_or_leave() -> void:
	world.free()
	var deck := add(StaticBody3D.new(), box(4, 0.2, 4), Vector3(9, 1, 0))
	var rider := GardarikiCharacter.new()
	rider.position = Vector3(9, 1.1, 0)
	rider.process_mode = Node.PROCESS_MODE_ALWAYS
	add_child(rider)
	await ticks(3, rider.walk.bind(Vector2.ZERO))
	for change: Callable in [get_tree().set_pause.bind(true), player.free]:
		await get_tree().physics_frame
		change.call()
		deck.position.x += 0.1
		await get_tree().process_frame
		near("its slip", rider.position.x, deck.position.x, 0.001)
	get_tree().paused = false


func test_one_that_leaves_with_its_signals_blocked_stops_nobody() -> void:
	var other := GardarikiCharacter.new()
	other.position.z = -1
	add_child(other)
	near("where it is stopped", (await slide(10, Vector3.FORWARD * 5)).z, -0.4)
	other.set_block_signals(true)
	other.free()
	check("it goes on", (await slide(20, Vector3.FORWARD * 5)).z < -1.5)
